import base64
from io import BytesIO

import segno


def png(words="Voice Dev"):
    file = BytesIO()
    segno.make(words, micro=False).save(file, kind="png", scale=8)
    return file.getvalue()


def tool_showing(*images, id="Screenshot", media_type="image/png"):
    """A step for the scripted agent."""
    blocks = [{"type": "image", "mimeType": media_type, "data": base64.b64encode(one).decode()} for one in images]
    return ["tool", id, "completed", "", {"content": [{"type": "content", "content": block} for block in blocks]}]
