"""A turn as the work that a machine receives."""

import base64

from django.conf import settings

from agents.llm_agent import token_of
from agents.models import Agent, Turn
from agents.runner.protocol import Checkout, Context, Image, Work
from chat.models import Attachment


def work_for(agent: Agent, turn: Turn) -> Work:
    return Work(
        work_id=str(turn.work_id),
        type="prompt" if turn.message else "open",
        session_id=str(agent.id),
        prompt="\n\n".join(filter(None, (turn.preamble, turn.preamble and "The message:", turn.task))),
        context=Context(
            provider=agent.provider,
            directory=agent.workplace,
            checkout=Checkout.model_validate(agent.checkout) if agent.checkout else None,
            mode=agent.mode,
            model=agent.model,
            resume=agent.session_id,
            history=turn.imports_history,
            images=[
                Image(mime_type=one.media_type, data=base64.b64encode(one.content).decode()) for one in images_of(turn)
            ],
            connections=[] if agent.read_only else agent.role.connections,
            stands_in={"url": f"{settings.LOCAL_URL}/mcp", "token": token_of(agent)} if agent.hidden else {},
        ),
    )


def images_of(turn: Turn) -> list[Attachment]:
    return [turn.message.attachments.get(pk=id) for id in turn.message.data.get("images", [])] if turn.message else []
