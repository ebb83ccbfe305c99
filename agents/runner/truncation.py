"""Bounding long text by leaving out its middle."""

OUTPUT_LIMIT = 20_000


class Clip:
    """Text that can grow without end and keeps only its beginning and its end."""

    def __init__(self, text: str = "", limit: int = OUTPUT_LIMIT) -> None:
        self._half = limit // 2
        self._kept = ""
        self._left_out = 0
        self.add(text)

    def add(self, text: str) -> None:
        self._kept += text
        excess = len(self._kept) - 2 * self._half
        if excess > 0:
            self._kept = self._kept[: self._half] + self._kept[-self._half :]
            self._left_out += excess

    def __str__(self) -> str:
        if not self._left_out:
            return self._kept
        beginning = self._kept[: self._half]
        end = self._kept[self._half :]
        return f"{beginning}\n[… {self._left_out:,} characters left out …]\n{end}"


def clip(text: str, limit: int = OUTPUT_LIMIT) -> str:
    return str(Clip(text, limit))
