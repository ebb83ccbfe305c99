"""Messages that wait for an agent's running turn to end."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from agents.access import agent_for
from agents.actions import queue
from agents.views.forms import EditQueuedForm
from chat.access import message_for, user_of
from chat.errors import NotFound
from chat.models import Message
from chat.views import done


@require_POST
def edit(request: HttpRequest, id: UUID) -> HttpResponse:
    message = _message_to_an_agent(request, id)
    form = EditQueuedForm.read(request)
    queue.edit(message, form["text"])
    return done()


@require_POST
def set_editing(request: HttpRequest, id: UUID, editing: bool) -> HttpResponse:
    queue.set_editing(_message_to_an_agent(request, id), editing)
    return done()


@require_POST
def withdraw(request: HttpRequest, id: UUID) -> HttpResponse:
    queue.withdraw(_message_to_an_agent(request, id))
    return done()


@require_POST
def send_now(request: HttpRequest, id: UUID) -> HttpResponse:
    queue.send_now(_message_to_an_agent(request, id))
    return done()


@require_POST
def act_on_queued(request: HttpRequest, id: UUID, action: str) -> HttpResponse:
    """Refuses an action that has no route. Only a call from Python comes here with one that has."""
    views = {"edit": edit, "withdraw": withdraw, "send-now": send_now}
    if action in views:
        return views[action](request, id)
    _message_to_an_agent(request, id)
    raise NotFound("There is no such action.")


def _message_to_an_agent(request: HttpRequest, id: UUID) -> Message:
    user = user_of(request)
    message = message_for(user, id)
    agent_for(user, message.conversation_id)
    return message
