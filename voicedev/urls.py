from django.contrib import admin
from django.urls import include, path

from voicedev import views

urlpatterns = [
    path("healthz", views.healthz),
    path("sign-in", views.sign_in),
    path("sign-out", views.sign_out, name="sign_out"),
    # There are no passwords, so the admin's own sign-in form is left out.
    path("admin/login/", views.home),
    path("admin/", admin.site.urls),
    path("", include("routing.urls")),
    path("", include("agents.urls")),
    path("", include("chat.urls")),
]

handler400, handler404, handler500 = views.bad_request, views.not_found, views.server_error
