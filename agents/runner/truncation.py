"""Bounding long text by leaving out its middle."""

OUTPUT_LIMIT = 20_000


class Clip:
    """Text that can grow without end and keeps only its beginning and its end."""

    def __init__(self, text: str = "", limit: int = OUTPUT_LIMIT) -> None:
        self._half, self._kept, self._left_out = limit // 2, "", 0
        self.add(text)

    def add(self, text: str) -> None:
        self._kept += text
        if (excess := len(self._kept) - 2 * self._half) > 0:
            self._kept = self._kept[: self._half] + self._kept[-self._half :]
            self._left_out += excess

    def __str__(self) -> str:
        if not self._left_out:
            return self._kept
        return f"{self._kept[: self._half]}\n[… {self._left_out:,} characters left out …]\n{self._kept[self._half :]}"


def is_clipped(text: str) -> bool:
    return "characters left out" in text


def clip(text: str, limit: int = OUTPUT_LIMIT) -> str:
    return str(Clip(text, limit))
