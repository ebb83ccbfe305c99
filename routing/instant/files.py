from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).parent


def read(name: str | Path) -> dict[str, Any]:
    # The base loader keeps every scalar a string, where the others would turn "no" and "on" into booleans.
    return yaml.load((HERE / name).read_text(encoding="utf-8"), Loader=yaml.BaseLoader)


def phrases(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",") if phrase.strip()]


WORDS = {name: frozenset(text.split()) for name, text in read("data/words.yaml").items()}
