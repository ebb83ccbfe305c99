"""What each real agent needs, as it comes, to work for us."""

import pytest

from tests.support.install import git
from tests.support.samples import shop
from tests.support.stand_ins import dialects
from tests.support.stand_ins.model import Step, call, edit, read

pytestmark = pytest.mark.usefixtures("npm_packages")


@pytest.fixture
def gemini_trusts_nothing(stack):
    rules = stack.root / ".gemini/trustedFolders.json"
    before = rules.read_text()
    rules.unlink()
    yield rules
    rules.write_text(before)


def teach_the_fix(stack):
    stack.model.on(
        "mend it", Step("", [read("login.py")]), Step("", [edit("login.py", shop.BUG, shop.FIX)]), Step("Mended.")
    )


def test_gemini_asks_once_to_trust_a_project_and_then_accepts_edits_in_its_worktrees_too(
    stack, user, gemini_trusts_nothing
):
    project = stack.project(files=shop.FILES, commit=True)
    teach_the_fix(stack)
    first = user.spawn(project, "Mend it", provider="gemini", mode="autoEdit", worktree=False)

    request = user.request_of(first)
    assert request["text"] == f"Trust {project} in Gemini CLI?"
    user.answer(request, "trust")
    assert user.wait(first)["reply"] == "Mended." and shop.is_fixed(project)

    git(project, "restore", "login.py")
    second = user.spawn(project, "Mend it", provider="gemini", mode="autoEdit", worktree=True)

    assert user.wait(second)["reply"] == "Mended." and not user.rows(second, "permission")
    assert user.summary(second)["branch"] and not shop.is_fixed(project)
    assert [row["status"] for row in user.rows(second, "tool")] == ["done", "done"]


def test_a_refusal_to_trust_is_kept_until_the_user_tells_gemini_otherwise(stack, user, gemini_trusts_nothing):
    project = stack.project(files=shop.FILES)
    teach_the_fix(stack)
    first = user.spawn(project, "Hello", provider="gemini")
    user.answer(user.request_of(first), "distrust")
    assert user.wait(first)["reply"] == "OK."

    second = user.spawn(project, "Mend it", provider="gemini", mode="autoEdit", worktree=False)

    assert user.wait(second)["state"] == "failed" and not user.rows(second, "permission")
    [error] = user.rows(second, "error")
    assert error["text"].endswith("as the project is not trusted.")
    assert "`/permissions trust`" in error["data"]["remedy"] and not shop.is_fixed(project)

    gemini_trusts_nothing.write_text(f'{{"{project}": "TRUST_FOLDER"}}')
    user.post(f"/messages/{error['messageId']}/retry")
    assert user.wait(second)["reply"] == "Mended." and shop.is_fixed(project)


def test_gemini_without_a_key_is_told_to_get_one(stack, user, project):
    keyed = stack.providers["gemini"]
    stack.add_providers(gemini=keyed | {"env": keyed["env"] | {"GEMINI_API_KEY": ""}})
    try:
        user.wait(agent := user.spawn(project, "Hello", provider="gemini"))
    finally:
        stack.add_providers(gemini=keyed)

    [error] = user.rows(agent, "error")
    assert error["text"] == "Gemini CLI is not signed in." and "Use Gemini API Key" in error["data"]["remedy"]


def test_claude_shows_its_context_once_and_asks_its_model_for_no_suggestions(stack, user, project):
    agent = user.spawn(project, provider="claude")

    for text in ("One", "Two", "Three", "/context", "Four"):
        assert user.ask(agent, text)["state"] == "idle"

    assert "".join(user.texts(agent)).count("## Context Usage") == 1
    assert user.texts(agent).count("OK.") == 4
    assert not stack.model.asked("[SUGGESTION MODE")


def test_opencode_is_offered_no_sub_agents_and_a_call_for_one_does_not_hang(stack, user, project):
    delegate = call("task", description="Look", prompt="Run the slow job", subagent_type="general")
    shop.teach(stack.model, project)
    stack.model.on("hand it to a helper", Step("", [delegate]), Step("I have no helpers."))

    agent = user.spawn(project, "Hand it to a helper", provider="opencode")

    assert user.wait(agent)["reply"] == "I have no helpers."
    offered = {tool for body in stack.model.asked("hand it to a helper") for tool in dialects.tools_offered(body)}
    assert "bash" in offered and "task" not in offered
