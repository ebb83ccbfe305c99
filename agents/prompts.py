"""A turn as the work that a machine receives."""

import base64

from agents.models import Agent, Turn
from agents.runner.protocol import Context, Image, Work


def work_for(agent: Agent, turn: Turn) -> Work:
    return Work(
        work_id=str(turn.work_id),
        type="prompt" if turn.message else "open",
        session_id=str(agent.id),
        prompt="\n\n".join(filter(None, (turn.preamble, turn.task))),
        context=Context(
            provider=agent.provider,
            directory=agent.directory,
            mode=agent.mode,
            model=agent.model,
            resume=agent.session_id,
            history=turn.imports_history,
            images=_images(turn),
        ),
    )


def _images(turn: Turn) -> list[Image]:
    images = []
    for id in turn.message.data.get("images", []) if turn.message else []:
        assert turn.message
        attachment = turn.message.attachments.get(pk=id)
        if attachment.file.storage.exists(str(attachment.file.name)):
            with attachment.file.open("rb") as file:
                images.append(Image(mime_type=attachment.media_type, data=base64.b64encode(file.read()).decode()))
    return images
