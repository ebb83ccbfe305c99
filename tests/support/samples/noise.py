"""What an agent may send that is small, and costly to handle naively."""

import json

SPARSE_TABLE = "|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n" + "x\n" * 250
REFERENCES = f"[a]: http://example.com/{'x' * 10_000}\n\n" + "[a] " * 3000
CODE_LINES = [f"total_{number:04} = add(total, {number:04}) * 2  # of all\n" for number in range(1000)]


def json_edit():
    """A file of 140 KB in which every line comes many times, and one line in ten changes."""
    old = [number * 7 % 150 for number in range(22_500)]
    new = [value if place % 10 else 150 + value for place, value in enumerate(old)]
    texts = {"oldText": json.dumps(old, indent=2), "newText": json.dumps(new, indent=2)}
    return {"type": "diff", "path": "data.json", **texts}


def steps(rounds):
    """For the scripted agent: all of the above in each round, which takes two seconds."""
    code = [step for line in CODE_LINES for step in (["say", line], ["sleep", 0.002])]
    for number in range(rounds):
        yield ["tool", f"edit {number}", "completed", "", {"kind": "edit", "content": [json_edit()]}]
        for kind, text in enumerate((SPARSE_TABLE, REFERENCES)):
            yield from (["say", text], ["tool", f"read {number}.{kind}"])
        yield from (["say", "```python\n"], *code, ["say", "```"])
