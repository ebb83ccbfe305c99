import json
import random
import subprocess

import pytest

from agents.runner.acp_client import patches
from agents.runner.acp_client.lines import MOST_VALUES, REVIEW_LIMIT, message_in
from agents.runner.acp_client.patches import patch_of
from tests.support.client import script
from tests.support.samples import noise


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


def applied(patch, old, folder):
    (folder / "file").write_text(old)
    subprocess.run(["git", "apply"], input=f"--- a/file\n+++ b/file\n{patch}\n", text=True, cwd=folder, check=True)
    return (folder / "file").read_text()


@pytest.mark.parametrize("pairs", [(10**6, 10**6), (0, 10**6), (0, 0)], ids=["all pairs", "near pairs", "none"])
def test_git_makes_the_new_text_from_a_patch_however_few_lines_were_compared(pairs, tmp_path, monkeypatch):
    monkeypatch.setattr(patches, "MOST_PAIRS", pairs[0])
    monkeypatch.setattr(patches, "MOST_NEAR_PAIRS", pairs[1])
    chance = random.Random(1)
    for _ in range(25):
        old = chance.choices("abcdefg", k=chance.randint(1, 60))
        new = [line for one in old for line in chance.choices([[one], [], [one, "+"], ["-"]], [20, 1, 1, 1])[0]]
        new.insert(chance.randint(0, len(new)), "new")

        assert applied(patch_of(text_of(old), text_of(new), REVIEW_LIMIT), text_of(old), tmp_path) == text_of(new)


def test_a_patch_that_is_cut_counts_what_it_leaves_out():
    head, *rest = patch_of("", text_of(range(1000)), 200).splitlines()

    shown = sum(line.startswith("+") for line in rest)
    assert head == "@@ -0,0 +1,1000 @@" and rest[-1] == "+999"
    assert f"[… {1000 - shown} lines left out: {1000 - shown} added, 0 removed …]" in rest


def test_a_change_that_cannot_be_shown_never_looks_like_none():
    assert patch_of("a\n", "a\n", 100) == ""
    assert "ends of lines" in patch_of("a\n", "a\r\n", 100)
    assert "too long to compare" in patch_of("", "\n" * (patches.MOST_LINES + 1), 100)


def test_a_line_of_countless_values_is_refused_and_a_long_text_full_of_commas_is_not():
    assert message_in(json.dumps({"result": "a," * 4 * MOST_VALUES}).encode())["result"]
    with pytest.raises(ValueError, match="too many values"):
        message_in(json.dumps({"result": [0] * 4 * MOST_VALUES}).encode())


def test_a_large_edit_keeps_its_place_among_what_the_agent_sends(user, project):
    edit = ["tool", "edit", "completed", "", {"kind": "edit", "content": [noise.json_edit()]}]
    (project / "steps.json").write_text(json.dumps([["say", "Before."], edit, ["say", "After."]]))

    agent = user.spawn(project, script(["steps_in", "steps.json"]))

    user.wait(agent)
    _, before, call, after = user.rows(agent)
    assert (before["text"], after["text"]) == ("Before.", "After.")
    assert call["data"]["diffs"][0]["patch"].splitlines()[1:4] == [" [", "-  0,", "+  150,"]
