from django.urls import path

from chat import views

urlpatterns = [
    path("search", views.search, name="search"),
    path("conversations/new", views.create, name="new_conversation"),
    path("conversations/<uuid:id>/rename", views.rename, name="rename_conversation"),
    path("conversations/<uuid:id>/older", views.older, name="older"),
    path("conversations/<uuid:id>/export", views.export, name="export"),
    path("attachments/<uuid:id>", views.attachment, name="attachment"),
]
