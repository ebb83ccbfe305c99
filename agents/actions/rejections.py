"""Rejecting a request with a reason. ACP's answer has no room for one, so it follows as the agent's next message."""

from django.db import transaction

from agents.actions.permissions import answer_request
from agents.actions.queue import message_agent
from agents.models import Permission
from chat.actions import check_text
from chat.models import Message
from chat.payloads import PermissionData


@transaction.atomic
def reject_with_reason(
    message: Message,
    reason: str,
    *,
    choice: str = "reject_once",
    by: str = "you",
) -> None:
    answer_request(message, choice, by=by, reason=check_text(reason))
    turn = Permission.objects.get(message=message).turn
    if turn.agent.provider != "shell":  # it would take the reason for a command
        wish = PermissionData.of(message).wish
        preamble = f"I rejected your request to {wish}. Go on with the task, as my message says."
        message_agent(turn.agent, reason, preamble=preamble, urgent=True, asked_in=turn.asked_in)
