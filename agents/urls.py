from django.urls import path

from agents import views

urlpatterns = [
    path("agents", views.create, name="create_agent"),
    path("agents/new", views.new, name="new_agent"),
    path("agents/new/modes", views.modes, name="new_agent_modes"),
    path("agents/new/folders", views.folders, name="new_agent_folders"),
    path("agents/new/sessions", views.sessions, name="new_agent_sessions"),
    path("agents/strip", views.strip, name="strip"),
    path("agents/requests", views.requests, name="requests"),
    path("agents/<uuid:id>", views.agent, name="agent"),
    path("agents/<uuid:id>/bar", views.bar, name="agent_bar"),
    path("agents/<uuid:id>/changes", views.changes, name="agent_changes"),
    path("agents/<uuid:id>/completions", views.completions, name="completions"),
    path("agents/<uuid:id>/<slug:action>", views.act, name="act"),
    path("queued/<uuid:id>/<slug:action>", views.act_on_queued, name="act_on_queued"),
    path("grants/<int:id>/revoke", views.revoke_grant, name="revoke_grant"),
]
