import re


def as_saved(data: bytes) -> str:
    """A text file as any editor saves it: UTF-8 with or without a mark, or UTF-16, and with any line ends."""
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    return re.sub(r"\r\n?", "\n", text)
