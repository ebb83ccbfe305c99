import os
import shutil
import time
from pathlib import Path
from unittest.mock import Mock

import pytest

from agents.runner.git import worktrees
from agents.runner.git.checkpoints import own_changes, snapshots
from agents.runner.git.checkpoints.journal import DAY, KEPT_DAYS
from agents.runner.protocol import errands
from tests.conftest import missing
from tests.support.workshop import FILES, contents, write

both_places = pytest.mark.parametrize("worktree", [True, False], ids=["worktree", "in place"])


@both_places
def test_a_turn_is_undone_and_redone_byte_for_byte(shop, worktree):
    agent = shop.agent(worktree=worktree)
    write(agent.top, {"draft.txt": b"not in git\r\n\xff"})
    before = contents(agent.top)
    odd = 'd é/"new\nline".bin'
    agent.turn({"a.py": "new\n", "b.py": None, "draft.txt": None, odd: b"\0\1", "link": Path("a.py")})
    after = contents(agent.top)

    assert agent.undo()["files"] == ["a.py", "b.py", odd, "draft.txt", "link"]
    assert contents(agent.top) == before and not (agent.top / "d é").exists()
    assert "nothing to undo" in agent.undo()["error"]

    agent.undo(redo=True)
    assert contents(agent.top) == after


def test_a_file_that_was_changed_since_is_named_and_left_alone(shop):
    agent = shop.agent(worktree=False)
    agent.turn({"a.py": "theirs\n", "b.py": "theirs\n"})
    write(shop.folder, {"b.py": "mine\n"})

    result = agent.undo()

    assert (result["files"], result["skipped"]) == (["a.py"], ["b.py"])
    assert (shop.folder / "b.py").read_text() == "mine\n"


def test_undo_goes_back_turn_by_turn_and_takes_one_file_or_an_earlier_turn(shop):
    agent = shop.agent()
    first = agent.turn({"a.py": "1\n", "src/c.py": "1\n"})
    agent.turn({"a.py": "2\n"})
    agent.turn({})

    assert agent.undo(work_id=first, dry_run=True)["skipped"] == ["a.py"]
    assert agent.undo(path="C.py")["files"] == ["src/c.py"]
    assert [agent.undo()["files"] for _ in range(2)] == [["a.py"], ["a.py"]]
    assert agent.changes().files == [] and agent.changes(work_id=first).paths == ["a.py", "src/c.py"]


def test_a_file_and_a_folder_change_places_and_a_private_file_stays_private(shop):
    agent = shop.agent(worktree=False)
    write(shop.folder, {"key": "old"})
    (shop.folder / "key").chmod(0o600)
    before = contents(shop.folder)
    agent.turn({"b.py": None, "b.py/inner.py": "x", "key": "new"})
    agent.turn({"key": None})

    agent.undo()
    agent.undo()

    assert contents(shop.folder) == before and (shop.folder / "key").stat().st_mode & 0o777 == 0o600


def test_a_file_that_only_ceased_to_be_ignored_is_not_deleted_by_an_undo(shop):
    agent = shop.agent(worktree=False)
    write(shop.folder, {"mine.log": "precious"})
    agent.turn({".gitignore": ""})

    assert agent.undo()["files"] == [".gitignore"] and (shop.folder / "mine.log").read_text() == "precious"


@both_places
def test_checkpoints_add_nothing_to_the_users_git_folder_and_leave_large_files_out(shop, worktree):
    agent = shop.agent(worktree=worktree)
    before = contents(shop.folder / ".git")

    agent.turn({".env": "SECRET=1", "large.bin": os.urandom(snapshots.LARGE + 1)})

    assert agent.changes().paths == [".env", "large.bin"]
    assert agent.undo()["leftOut"] == ["large.bin"] and (agent.top / "large.bin").exists()
    assert contents(shop.folder / ".git") == before
    assert sum(map(len, contents(shop.home / "checkpoints").values())) < 100_000


def test_an_agent_in_place_has_only_its_own_changes_even_within_one_file(shop):
    agent = shop.agent(worktree=False)
    mine = FILES["a.py"].replace("one", "mine")
    write(shop.folder, {"a.py": mine, "staged.txt": "mine"})
    shop.git("add", "staged.txt")
    agent.turn({"a.py": mine.replace("seven", "theirs"), "new.py": "theirs\n"})
    write(shop.folder, {"b.py": "mine\n"})
    before = contents(shop.folder)
    assert [(file.path, file.added) for file in agent.changes().files] == [("a.py", 1), ("new.py", 1)]

    assert agent.commit()["commit"] == shop.git("rev-parse", "HEAD")

    assert shop.git("show", "HEAD:a.py") == FILES["a.py"].replace("seven", "theirs").strip()
    assert shop.git("status", "--porcelain").split("\n") == [" M a.py", " M b.py", "A  staged.txt"]
    assert contents(shop.folder) == before and "nothing that is not committed" in agent.commit()["error"]


def test_a_turn_in_a_shared_file_does_not_merge_the_earlier_turns_again(shop, monkeypatch):
    agent = shop.agent(worktree=False)
    mine = FILES["a.py"].replace("one", "mine")
    write(shop.folder, {"a.py": mine})
    for number in range(6):
        agent.turn({"a.py": mine.replace("seven", f"take {number}")})
        agent.changes()
    monkeypatch.setattr(own_changes, "_merge", merge := Mock(wraps=own_changes._merge))

    agent.turn({"a.py": mine.replace("seven", "last take")})

    assert agent.commit()["files"] == ["a.py"] and 1 <= merge.call_count <= 3
    assert shop.git("show", "HEAD:a.py") == FILES["a.py"].replace("seven", "last take").strip()


def test_a_change_on_top_of_the_users_uncommitted_one_is_committed_only_with_it(shop):
    agent = shop.agent(worktree=False)
    write(shop.folder, {"b.py": "mine\n"})
    agent.turn({"b.py": "mine, improved\n"})

    assert "build on someone else's" in agent.commit()["error"] and agent.changes().tangled == ["b.py"]
    assert agent.commit(whole_files=True)["files"] == ["b.py"] and shop.git("status", "--porcelain") == ""


def test_a_commit_in_place_that_a_hook_refuses_leaves_the_index_as_it_was(shop):
    agent = shop.agent(worktree=False)
    agent.turn({"a.py": "new\n", "new.py": "new\n"})
    shop.hook("pre-commit", "echo Not so >&2; exit 1")

    assert "Not so" in agent.commit()["error"]
    assert shop.git("status", "--porcelain").split("\n") == [" M a.py", "?? new.py"]


def test_a_turn_whose_runner_died_can_be_undone_without_what_the_user_wrote_later(shop):
    agent = shop.agent(worktree=False)
    agent.journal.begin("cut-short")
    write(shop.folder, {"a.py": "half", "b.py": "mine, an hour later"})
    os.utime(shop.folder / "b.py", (time.time() + 3600,) * 2)

    shop.restart()

    assert agent.undo()["files"] == ["a.py"]


def test_old_checkpoints_are_pruned(shop):
    agent = shop.agent()
    old, new = agent.turn({"a.py": "1"}), agent.turn({"b.py": "2"})
    journal = agent.journal
    journal.steps[0].began_at -= (KEPT_DAYS + 2) * DAY

    journal.prune()

    assert "no checkpoint" in agent.undo(work_id=old)["error"] and agent.undo(work_id=new)["files"] == ["b.py"]


def test_an_agent_from_format_1_keeps_its_changes_and_its_ref_goes_when_it_is_closed(shop):
    agent = shop.agent(worktree=False)
    write(shop.folder, {"b.py": "before it came\n"})
    worktrees.prepare(agent.checkout)  # with no store, as format 1 did
    write(shop.folder, {"a.py": "before the upgrade\n"})

    agent.turn({"c.py": "after it\n"})
    agent.close()

    assert agent.changes().paths == ["a.py", "c.py"] and shop.git("for-each-ref", "refs/voicedev") == ""
    assert agent.changes().tangled == ["a.py"]  # nobody knows who changed that


@both_places
def test_files_in_git_lfs_are_undone_and_landed_as_themselves(shop, worktree):
    if not shutil.which("git-lfs"):
        missing("Git LFS")
    shop.git("lfs", "install", "--local")
    shop.git("lfs", "track", "*.bin")
    shop.commit({"model.bin": b"\0first"})
    shop.git("add", ".gitattributes")
    shop.git("commit", "-m", "Track")
    agent = shop.agent(worktree=worktree)
    stored = contents(shop.folder / ".git/lfs/objects")
    agent.turn({"model.bin": b"\0second"})
    agent.turn({"model.bin": b"\0third"})

    for expected in (b"\0second", b"\0first"):
        agent.undo()
        assert (agent.top / "model.bin").read_bytes() == expected
    assert contents(shop.folder / ".git/lfs/objects") == stored
    agent.undo(redo=True)
    result = agent.merge() if worktree else agent.commit()

    assert result["commit"] and (shop.folder / "model.bin").read_bytes() == b"\0second"
    assert shop.git("show", "HEAD:model.bin").startswith("version ") and "OK" in shop.git("lfs", "fsck")


def test_what_a_filter_hides_from_a_checkpoint_is_copied_before_an_undo(shop):
    shop.git("config", "filter.strip.clean", "grep -v ^output")
    shop.commit({".gitattributes": "*.nb filter=strip", "a.nb": "old\n"})
    agent = shop.agent(worktree=False)
    agent.turn({"a.nb": "new\n"})
    write(shop.folder, {"a.nb": "new\noutput of an hour's run\n"})

    assert "an hour" in Path(agent.undo()["copied"], "a.nb").read_text()


def test_a_commit_in_place_keeps_what_the_user_staged_in_the_same_file(shop):
    agent = shop.agent(worktree=False)
    staged = FILES["a.py"].replace("one", "staged")
    write(shop.folder, {"a.py": staged})
    shop.git("add", "a.py")
    agent.turn({"a.py": staged.replace("seven", "theirs")})
    write(shop.folder, {"a.py": staged.replace("seven", "theirs").replace("staged", "later")})

    agent.commit()

    assert shop.git("show", ":a.py") == staged.replace("seven", "theirs").strip()


def test_a_checkpoint_outlives_what_git_forgets(shop):
    agent = shop.agent(worktree=False)
    write(shop.folder, {"new.py": "only staged"})
    shop.git("add", "new.py")
    agent.turn({"new.py": "theirs"})
    shop.git("add", "new.py")
    shop.git("gc", "--prune=now")

    assert agent.undo()["files"] and (shop.folder / "new.py").read_text() == "only staged"


def test_an_undo_that_is_sent_twice_goes_back_once_and_passes_a_turn_of_large_files(shop):
    agent = shop.agent()
    for files in ({"a.py": "1"}, {"b.py": "2"}, {"large.bin": bytes(snapshots.LARGE + 1)}):
        agent.turn(files)
    assert agent.undo()["leftOut"] == ["large.bin"]

    assert [agent.attempt(errands.Undo(), "same")["files"] for _ in range(2)] == [["b.py"]] * 2
    assert (agent.top / "a.py").read_text() == "1"


def test_a_file_of_the_users_that_an_agent_removed_and_brought_back_stays_theirs(shop):
    agent = shop.agent(worktree=False)
    write(shop.folder, {"notes": "mine"})
    agent.turn({"notes": None})
    agent.undo()
    agent.turn({"b.py": "new"})

    assert agent.commit()["files"] == ["b.py"]


def test_a_turn_that_committed_or_staged_is_undone_in_the_files_and_the_index(shop):
    agent = shop.agent()
    with agent.working():
        write(agent.top, {"b.py": "new"})
        agent.git("commit", "-am", "Its own")
        agent.git("mv", "a.py", "z.py")

    assert agent.undo()["files"] == ["a.py", "b.py", "z.py"] and agent.git("status", "--porcelain") == " M b.py"


def test_line_ends_that_git_converts_come_back_as_they_were(shop):
    shop.commit({".gitattributes": "* text=auto", "windows.txt": "one\r\n"})
    agent = shop.agent(worktree=False)
    agent.turn({"windows.txt": "two\r\n"})

    assert not agent.undo()["copied"] and (shop.folder / "windows.txt").read_bytes() == b"one\r\n"
