from django.urls import path

from agents.views import agents, changes, machine_api, machines, new_agent

urlpatterns = [
    path("agents", new_agent.create, name="create_agent"),
    path("agents/new", new_agent.new, name="new_agent"),
    path("agents/new/modes", new_agent.modes, name="new_agent_modes"),
    path("agents/new/folders", new_agent.folders, name="new_agent_folders"),
    path("agents/new/sessions", new_agent.sessions, name="new_agent_sessions"),
    path("agents/strip", agents.strip, name="strip"),
    path("agents/requests", agents.requests, name="requests"),
    path("agents/<uuid:id>", agents.agent, name="agent"),
    path("agents/<uuid:id>/bar", agents.bar, name="agent_bar"),
    path("agents/<uuid:id>/changes", changes.page, name="agent_changes"),
    path("agents/<uuid:id>/changes/<slug:action>", changes.act, name="act_on_changes"),
    path("agents/<uuid:id>/completions", agents.completions, name="completions"),
    path("agents/<uuid:id>/<slug:action>", agents.act, name="act"),
    path("queued/<uuid:id>/<slug:action>", agents.act_on_queued, name="act_on_queued"),
    path("grants/<int:id>/revoke", agents.revoke_grant, name="revoke_grant"),
    path("machines", machines.page, name="machines"),
    path("machines/rows", machines.rows, name="machine_rows"),
    path("machines/add", machines.add, name="add_machine"),
    path("machines/<str:name>/revoke", machines.revoke, name="revoke_machine"),
    path("machines/<str:name>/remove", machines.remove, name="remove_machine"),
    path("api/agents/register", machine_api.register),
    path("api/agents/<str:name>/work", machine_api.work),
    path("api/agents/<str:name>/events", machine_api.events),
    path("api/agents/<str:name>/heartbeat", machine_api.heartbeat),
]
