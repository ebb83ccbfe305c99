import json

import pytest

from tests.support.programs import real_agents
from tests.support.stand_ins.model import Step, edit, patch, read, shell
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("npm_packages")

CHECK = """import unittest

class Check(unittest.TestCase):
    def test_it(self):
        open("ran", "a").write(".")
"""


def teach(stack, cue, *calls):
    stack.model.on(cue, *(Step(calls=[one]) for one in calls), Step("All done."))


def widest_rule(request):
    return [rule["id"] for rule in request["data"]["rules"] if rule["id"].endswith("project")][-1]


@pytest.mark.parametrize("provider", real_agents.NAMES)
def test_thirty_edits_reads_compiles_and_test_runs_take_three_taps(stack, user, provider):
    names = [f"part{number}.py" for number in range(6)]
    project = stack.project(files=dict.fromkeys(names, "x = 1\n") | {"test_it.py": CHECK})
    calls = []
    for number, name in enumerate(names):
        looking = (
            f"cat {name}",
            f"grep -n x {name}",
            "git status --short",
            f"sed -n 1,5p {name}",
            "ls",
            f"tail {name}",
        )
        testing = ("", " -v", " -q test_it", " 2>&1 | tail -3", " -f", " test_it.Check")
        calls += [read(project / name), edit(project / name, "x = 1", "x = 2"), shell(looking[number])]
        calls += [shell(f"python3 -m py_compile {name}"), shell(f"python3 -m unittest{testing[number]}")]
    teach(stack, "work through the parts", *calls)
    agent, taps = user.spawn(project, "Work through the parts", provider=provider), []

    while (result := user.wait(agent))["state"] != "idle":
        assert result["state"] in ("waiting", "working"), result
        if result["state"] == "waiting":
            taps.append((request := user.request_of(agent))["data"]["wish"])
            user.answer(request, "allow_always", rule=widest_rule(request))

    assert len(calls) == 30 and len(taps) <= 3, taps
    assert [(project / name).read_text() for name in names] == ["x = 2\n"] * 6
    assert (project / "ran").read_text() == "." * 6


@pytest.mark.parametrize("provider", real_agents.NAMES)
def test_the_reason_for_a_rejection_reaches_the_model(stack, user, project, provider):
    teach(stack, "leave a mark", shell("touch marker"), shell("touch second"))
    stack.model.on(f"use a {provider} pencil", Step("A pencil it is."))
    agent = user.spawn(project, "Leave a mark", provider=provider)

    user.answer(user.request_of(agent), "reject_once", reason=f"Use a {provider} pencil")

    user.await_state(agent, "idle")
    assert user.wait(agent)["reply"].endswith("A pencil it is.")
    assert "Leave a mark" in json.dumps(
        [one for one in stack.model.asked(f"{provider} pencil") if one.get("tools")][-1]
    )
    assert not (project / "marker").exists() and not (project / "second").exists()


@pytest.mark.parametrize("provider", ["codex", "gemini", "opencode"])
def test_a_rule_does_not_follow_its_command_into_another_folder(stack, user, provider):
    project, other = stack.project(files={"api/a.py": "", ".ci/a.py": ""}), stack.project()
    # Gemini refuses a folder outside by itself, and OpenCode asks about it apart.
    elsewhere = other if provider == "codex" else project / ".ci"
    teach(stack, "mark each folder", *(shell("touch marker", folder) for folder in (project, "api", elsewhere)))
    agent = user.spawn(project, "Mark each folder", provider=provider)

    user.answer(user.request_of(agent), "allow_always")

    data = user.request_of(agent)["data"]
    assert (data["folder"], data["care"], data["rules"]) == (str(elsewhere), True, [])
    assert (project / "api/marker").exists() and not (elsewhere / "marker").exists()


def test_allowed_edits_cover_no_move_deletion_or_link_in_a_patch_by_codex(stack, user):
    project, blog = stack.project(files={"a.md": "a\n", "b.md": "b\n"}), stack.project(files={"README.md": "blog\n"})
    (project / "hooks").symlink_to(".git/hooks")
    patches = {
        f"move `a.md` to `{blog}/README.md`": patch(
            "*** Update File: a.md", f"*** Move to: ../{blog.name}/README.md", "@@", "-a", "+moved"
        ),
        "delete `b.md`": patch("*** Delete File: b.md"),
        "edit `hooks/pre-commit`": patch("*** Add File: hooks/pre-commit", "+exit 1"),
    }
    teach(stack, "add a page", patch("*** Add File: c.md", "+c"), patch("*** Add File: d.md", "+d"))
    agent = user.spawn(project, "Add a page", provider="codex")
    user.answer(user.request_of(agent), "allow_always")
    assert user.wait(agent)["state"] == "idle" and (project / "d.md").exists()

    for number, (wish, call) in enumerate(patches.items()):
        teach(stack, f"tidy up {number}", call)
        assert user.ask(agent, f"Tidy up {number}")["state"] == "waiting"
        data = (request := user.request_of(agent))["data"]
        assert (data["wish"], data["care"], data["canGrant"]) == (wish, True, False)
        user.answer(request, "reject_once")
        user.wait(agent)

    assert (blog / "README.md").read_text() == "blog\n" and (project / "b.md").exists()


def test_two_requests_that_codex_makes_at_once_are_answered_by_its_name(stack, user, socket, project):
    stack.model.on("leave both marks", Step(calls=[shell("touch one"), shell("touch two")]), Step("All done."))
    stack.model.on("use a crayon", Step("A crayon it is."))
    agent = user.spawn(project, "Leave both marks", provider="codex")
    until(lambda: len(user.rows(agent, "permission")) == 2)

    assert "Shall I let the 2 everyday requests through?" in socket.say("approve Atlas")["text"]
    # A request that has only just come counts as unread.
    until(lambda: socket.say("reject Atlas and tell it to use a crayon")["text"].startswith("Rejected."))

    user.await_state(agent, "idle")
    assert user.wait(agent)["reply"].endswith("A crayon it is.")
    assert not (project / "one").exists() and not (project / "two").exists()
