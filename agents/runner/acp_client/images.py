"""The images in the results of a turn's tool calls."""

from collections import defaultdict

from agents.runner.acp_client.process import Json
from agents.runner.protocol import Image, ToolImage
from chat import limits

LONGEST_ENCODED = limits.IMAGE_BYTES * 4 // 3 + 4
TURN_LIMIT = 20 * LONGEST_ENCODED


class Images:
    def __init__(self) -> None:
        self._seen: dict[str, set[int]] = defaultdict(set)  # by call, as an update may repeat the one before
        self._room = TURN_LIMIT

    def new_in(self, call_id: str, update: Json) -> list[ToolImage]:
        found = []
        for image in _images_in(update):
            seen = self._seen[call_id]
            if hash(image.data) in seen or len(seen) > limits.IMAGES:
                continue
            seen.add(hash(image.data))
            fits = len(seen) <= limits.IMAGES and len(image.data) <= min(LONGEST_ENCODED, self._room)
            if fits:
                self._room -= len(image.data)
            found.append(ToolImage(call_id=call_id, image=image if fits else None))
        return found


def _images_in(update: Json) -> list[Image]:
    blocks = [item.get("content") for item in update.get("content") or [] if item.get("type") == "content"]
    match update.get("rawOutput"):
        case {"result": {"content": list(given)}}:  # Codex passes on an MCP tool's result only as it came
            blocks += given
    return [image for image in map(_image, blocks) if image]


def _image(block: object) -> Image | None:
    match block:
        case {"type": "image", "data": str(data), "mimeType": str(media_type)} if data:
            return Image(mime_type=media_type[:100], data=data)
        case {"type": "resource", "resource": {"blob": str(data), "mimeType": str(media_type)}}:
            return Image(mime_type=media_type[:100], data=data) if media_type.startswith("image/") else None
    return None
