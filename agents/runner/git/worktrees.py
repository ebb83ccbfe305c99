"""Where an agent works in a repository: in place, from a snapshot, or in a worktree of its own."""

import shutil
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ConfigDict

from agents.runner.config_files import read_settings
from agents.runner.git.cli import COPIED, copied_into, git, maybe, own_file, run, snapshot
from agents.runner.protocol import Checkout, RunnerError

SETTINGS = ".voicedev.toml"
SUBMODULE_MODE = "160000"


class ProjectSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    files: list[str] = []
    setup: str = ""


def settings_of(checkout: Checkout) -> ProjectSettings:
    return read_settings(Path(checkout.repository, SETTINGS), ProjectSettings)


def top_of(checkout: Checkout) -> Path:
    return Path(checkout.worktree or checkout.repository)


def base_of(checkout: Checkout) -> str:
    """What the agent's files are compared with."""
    top = top_of(checkout)
    if not checkout.worktree:
        base = maybe(top, "rev-parse", "--verify", _start_ref(checkout))
        if not base:
            raise RunnerError("There is no snapshot from the agent's start to compare with.")
        return base
    target = f"refs/heads/{checkout.target}"
    if not maybe(top, "rev-parse", "--verify", target):
        raise RunnerError(f"The branch {checkout.target}, which this work came from, no longer exists.")
    # Halfway through taking in the target, its files are already here, and are not the agent's changes.
    also = ["MERGE_HEAD"] if own_file(top, "MERGE_HEAD").exists() else []
    return git(top, "merge-base", target, "HEAD", *also)


def prepare(checkout: Checkout) -> None:
    """Does nothing if it is already prepared."""
    repository = Path(checkout.repository)
    with FileLock(own_file(repository, "voicedev.lock")):
        if not checkout.worktree:
            if not maybe(repository, "rev-parse", "--verify", _start_ref(checkout)):
                git(repository, "update-ref", _start_ref(checkout), snapshot(repository))
        elif not Path(checkout.worktree, ".git").exists():
            _add_worktree(checkout, repository, Path(checkout.worktree))


def tidy(checkout: Checkout, *, discard: bool) -> bool:
    """Removes what `prepare` made. False if that would lose work, and `discard` is not set."""
    repository = Path(checkout.repository)
    top = top_of(checkout)
    with FileLock(own_file(repository, "voicedev.lock")):
        if not checkout.worktree:
            git(repository, "update-ref", "-d", _start_ref(checkout))
            return True
        if top.exists() and not discard and _holds_work(checkout, top):
            return False
        maybe(repository, "worktree", "remove", "--force", checkout.worktree)
        if discard or _is_merged(repository, f"refs/heads/{checkout.branch}", checkout):
            maybe(repository, "branch", "-D", checkout.branch)
        return not top.exists()


def _start_ref(checkout: Checkout) -> str:
    return f"refs/voicedev/{checkout.id}"


def _holds_work(checkout: Checkout, top: Path) -> bool:
    tree = snapshot(top)
    if tree != git(top, "rev-parse", "HEAD^{tree}") or not _is_merged(top, "HEAD", checkout):
        return True
    # Git's snapshot sees neither into a submodule nor the files that were copied in.
    return _has_submodule(top, tree) or _has_changed_copy(top, Path(checkout.repository))


def _has_submodule(top: Path, tree: str) -> bool:
    entries = git(top, "ls-tree", "-r", "-z", tree).split("\0")
    paths = [entry.partition("\t")[2] for entry in entries if entry.startswith(SUBMODULE_MODE)]
    return any((top / path / ".git").exists() for path in paths)


def _has_changed_copy(top: Path, repository: Path) -> bool:
    copies = [path for path in copied_into(top) if (top / path).exists()]
    compare = ("git", "diff", "--no-index", "--quiet", "--")
    return any(run(top, *compare, str(repository / path), path).returncode for path in copies)


def _is_merged(folder: Path, commit: str, checkout: Checkout) -> bool:
    return maybe(folder, "rev-list", "--count", f"refs/heads/{checkout.target}..{commit}") == "0"


def _add_worktree(checkout: Checkout, repository: Path, top: Path) -> None:
    patterns = settings_of(checkout).files
    if not all(map(_stays_inside, patterns)):
        raise RunnerError(f"{repository / SETTINGS}: `files` must name paths inside the repository.")
    if maybe(repository, "rev-parse", "--verify", f"refs/heads/{checkout.branch}"):
        git(repository, "worktree", "add", "--force", str(top), checkout.branch)  # its folder was removed
    else:
        git(repository, "worktree", "add", "-b", checkout.branch, str(top), f"refs/heads/{checkout.target}")
    _copy_in(patterns, repository, top)


def _stays_inside(pattern: str) -> bool:
    path = Path(pattern)
    return bool(pattern.strip()) and not path.is_absolute() and ".." not in path.parts


def _copy_in(patterns: list[str], repository: Path, top: Path) -> None:
    found = {path.relative_to(repository) for pattern in patterns for path in repository.glob(pattern)}
    missing = [path for path in found if not (top / path).exists()]
    copied = sorted(path for path in missing if (top / path).resolve().is_relative_to(top.resolve()))
    own_file(top, COPIED).write_text("".join(f"{path}\n" for path in copied))
    for path in copied:
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        if (repository / path).is_dir():
            shutil.copytree(repository / path, top / path, symlinks=True, dirs_exist_ok=True)
        else:
            shutil.copy2(repository / path, top / path, follow_symlinks=False)
