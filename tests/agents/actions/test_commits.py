import shutil

import pytest

from agents.policy.commit_messages import draft
from agents.runner.protocol.changes import ChangedFile
from tests.conftest import missing
from tests.support.client import prompts
from tests.support.install import git
from tests.support.repository import FILES, task
from tests.support.stand_ins.github import GitHub

GH = shutil.which("gh")  # before a test has its own PATH
LONG = "".join(f"{number}\n" for number in range(20))


@pytest.fixture
def github(stack, here):
    if not GH:
        missing("gh")
    (stack.bin / "gh").symlink_to(GH)
    with GitHub(stack.root) as hub:
        hub.add_repository("acme/shop", source=here.folder)
        yield hub


def test_the_default_two_agents_can_both_land(user, repo):
    (repo.folder / "a.py").write_text(LONG)
    git(repo.folder, "commit", "-am", "Longer")
    atlas, _ = repo.spawn(("a.py", f"top\n{LONG}"), worktree=None, title="Please add a heading")
    juno, _ = repo.spawn(("a.py", f"{LONG}end\n"), worktree=None, title="Can you add an ending?")
    (repo.folder / "b.py").write_text("mine\n")
    assert "Atlas's uncommitted changes to `a.py` are in the way" in user.try_tool("merge_changes", agent=juno).text

    commit = user.tool("commit_changes", agent=atlas)["commit"]

    assert git(repo.folder, "log", "-1", "--format=%B", commit) == "Add a heading\n\n- Change a.py (+1 -0)"
    assert user.tool("merge_changes", agent=juno, squash=True)["merged"]
    user.ask(juno, task(("c.py", "c\n"), title="Now write the third file"))
    user.tool("merge_changes", agent=juno)
    assert git(repo.folder, "log", "-2", "--format=%s").split("\n") == ["Write the third file", "Add an ending"]
    assert git(repo.folder, "status", "--porcelain") == " M b.py"


def test_in_words_a_blocked_merge_offers_to_commit_what_is_in_the_way(user, socket, here):
    here.spawn(("a.py", f"top\n{FILES['a.py']}"), ("c.py", "c"), worktree=None, title="Add a heading")
    here.spawn(("a.py", f"{FILES['a.py']}end\n"), ("b.py", "same\n"), worktree=None)
    (here.folder / "b.py").write_text("same\n")
    assert "with the message `End it`?" in socket.say("Merge Juno with the message end it.")["text"]

    assert socket.say("yes")["text"] == (
        "Nothing was merged, because Atlas's uncommitted changes to `a.py` and your own uncommitted changes to `b.py` "
        "are in the way. Atlas's commit would also take `c.py`. Shall I commit them first?"
    )
    assert socket.say("yes")["text"] == "Merged Juno's work into main."

    subjects = git(here.folder, "log", "--no-merges", "--format=%s").split("\n")
    assert sorted(subjects) == ["Add a heading", "Begin", "End it", "Update b.py"]
    assert (here.folder / "a.py").read_text() == f"top\n{FILES['a.py']}end\n"


def test_a_commit_in_words_is_read_back_with_its_message_which_can_be_dictated(user, socket, here):
    here.spawn(("a.py", "new\n"), worktree=None, title="Fix the login bug")

    assert socket.say("commit Atlas's changes")["text"].endswith("as `Fix the login bug`?")
    assert socket.say("commit it with the message stop the crash, and log it")["text"].endswith("and log it`?")
    (here.folder / "b.py").write_text("the user works on\n")

    assert socket.say("yes")["text"] == "Committed Atlas's changes to `a.py` on `main`."
    assert git(here.folder, "log", "-1", "--format=%B") == "Stop the crash, and log it"


def test_a_draft_follows_the_projects_convention_and_closes_its_issue():
    files = [ChangedFile(path="b.py", old_path="a.py", status="renamed")]

    assert draft("Fix the cart", files, subjects=["feat(ui): x", "fix: y", "Other"], issue=4) == (
        "fix: fix the cart\n\n- Rename a.py to b.py\n\nCloses #4"
    )
    assert draft("", files, subjects=["feat: x", "Other"]).startswith("Rename b.py\n")


def test_a_pull_request_from_a_fork_has_its_title_body_branch_and_checks(user, socket, here, github):
    fork = github.add_repository("me/shop", fork_of="acme/shop")
    github.connect(here.folder, origin="me/shop", upstream="acme/shop")
    agent, top = here.spawn(("a.py", "new\n"), title="Fix the login bug")
    assert "already has a branch main" in user.try_tool("open_pull_request", agent=agent, branch="main").text

    url = user.tool("open_pull_request", agent=agent, branch="fix-login")["url"]

    [pull] = github.pulls
    assert (pull.url, pull.base, pull.head, pull.title) == (url, "main", "me:fix-login", "Fix the login bug")
    assert "acme/shop" in url and pull.body == "- Change a.py (+1 -3)"
    user.ask(agent, task(("a.py", "newer\n")))
    assert user.tool("open_pull_request", agent=agent)["url"] == url and git(fork, "show", "fix-login:a.py") == "newer"
    git(top, "commit", "--amend", "-m", "Reworded")
    user.tool("open_pull_request", agent=agent)
    theirs = git(fork, "commit-tree", "fix-login^{tree}", "-p", "fix-login", "-m", "By a reviewer")
    assert git(fork, "log", "-1", "--format=%s", "fix-login") == "Reworded"
    git(fork, "update-ref", "refs/heads/fix-login", theirs)
    assert "pull them first" in user.try_tool("open_pull_request", agent=agent).text
    pull.checks |= {"lint": "SUCCESS", "tests": "FAILURE"}
    said = socket.say("How is Atlas's pull request doing?")["text"]
    assert said == "The pull request is open. Failed: `tests`. Passed: `lint`."
    github.sign_out()
    assert "gh auth login" in user.http.get(f"/agents/{agent}/changes/pull_request_state").text


def test_an_agent_in_place_gets_a_pull_request_on_a_branch_named_after_its_task(user, socket, here, github):
    github.connect(here.folder, origin="acme/shop")
    git(here.folder, "commit", "--allow-empty", "-m", "Private")
    here.spawn(("a.py", "new\n"), worktree=None, title="Fix the login bug")
    (here.folder / "b.py").write_text("mine\n")

    assert "1 unpushed commit of main would go with it" in socket.say("open a pull request for Atlas")["text"]
    said = socket.say("yes")["text"]

    [pull] = github.pulls
    assert pull.url in said and pull.head.startswith("fix-the-login-bug-")
    assert git(github.repositories["acme/shop"].bare, "diff", "--name-only", "main", pull.head) == "a.py"


def test_without_gh_the_branch_is_still_pushed(stack, user, here):
    git(stack.root, "init", "--bare", remote := f"{here.folder}.git")
    git(here.folder, "remote", "add", "origin", remote)
    agent, _ = here.spawn(("a.py", "new\n"))

    assert "`gh` is not installed" in user.try_tool("open_pull_request", agent=agent).json()["say"]
    assert git(remote, "show", f"{user.wait(agent)['branch']}:a.py") == "new"
    assert (here.folder / "a.py").read_text() == FILES["a.py"]


def test_an_agent_is_started_on_an_issue_whose_text_is_never_a_command(user, socket, here, github):
    github.connect(here.folder, origin="acme/shop")
    github.add_issue("acme/shop", 412, title="Cart total is wrong", body="It adds tax twice.", comments=["Me too"])

    assert socket.say(f"Start an agent on issue 412 in {here.folder.name}")["text"].startswith("Starting Atlas")

    assert user.wait("Atlas")["title"] == "Cart total is wrong"
    assert "> It adds tax twice.\n> \n> A comment: Me too" in prompts(here.folder)[0]
    user.ask("Atlas", task(("a.py", "new\n")))
    user.tool("commit_changes", agent="Atlas")
    assert git(here.folder, "log", "-1", "--format=%B").endswith("Closes #412")
    assert "Could not resolve" in user.try_tool("spawn_agent", directory=here.folder, issue=9).text
    assert "coding agent" in user.try_tool("spawn_agent", directory=here.folder, issue=412, provider="shell").text
