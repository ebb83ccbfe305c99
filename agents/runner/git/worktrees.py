"""Where an agent works in a repository: in place, from a snapshot, or in a worktree of its own."""

import shutil
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ConfigDict

from agents.runner.config_files import read_settings
from agents.runner.git.cli import COPIED, copied_into, git, maybe, own_file, run, snapshot
from agents.runner.protocol import Checkout, RunnerError

SETTINGS = ".voicedev.toml"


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
    if not checkout.worktree:
        if base := maybe(top_of(checkout), "rev-parse", "--verify", _start_ref(checkout)):
            return base
        raise RunnerError("There is no snapshot from the agent's start to compare with.")
    if not maybe(top_of(checkout), "rev-parse", "--verify", f"refs/heads/{checkout.target}"):
        raise RunnerError(f"The branch {checkout.target}, which this work came from, no longer exists.")
    # Halfway through taking in the target, its files are already here, and are not the agent's changes.
    also = ["MERGE_HEAD"] if own_file(top_of(checkout), "MERGE_HEAD").exists() else []
    return git(top_of(checkout), "merge-base", f"refs/heads/{checkout.target}", "HEAD", *also)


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
    repository, top = Path(checkout.repository), top_of(checkout)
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
    if (tree := snapshot(top)) != git(top, "rev-parse", "HEAD^{tree}") or not _is_merged(top, "HEAD", checkout):
        return True
    # Git's snapshot sees neither into a submodule nor the files that were copied in.
    entries = git(top, "ls-tree", "-r", "-z", tree).split("\0")
    inner = [top / entry.partition("\t")[2] / ".git" for entry in entries if entry.startswith("160000")]
    pairs = [(str(Path(checkout.repository, path)), path) for path in copied_into(top) if (top / path).exists()]
    return any(map(Path.exists, inner)) or any(
        run(top, "git", "diff", "--no-index", "--quiet", "--", *pair).returncode for pair in pairs
    )


def _is_merged(folder: Path, commit: str, checkout: Checkout) -> bool:
    return maybe(folder, "rev-list", "--count", f"refs/heads/{checkout.target}..{commit}") == "0"


def _add_worktree(checkout: Checkout, repository: Path, top: Path) -> None:
    patterns = settings_of(checkout).files
    if any(not pattern.strip() or Path(pattern).is_absolute() or ".." in Path(pattern).parts for pattern in patterns):
        raise RunnerError(f"{repository / SETTINGS}: `files` must name paths inside the repository.")
    if maybe(repository, "rev-parse", "--verify", f"refs/heads/{checkout.branch}"):
        git(repository, "worktree", "add", "--force", str(top), checkout.branch)  # its folder was removed
    else:
        git(repository, "worktree", "add", "-b", checkout.branch, str(top), f"refs/heads/{checkout.target}")
    found = {path.relative_to(repository) for pattern in patterns for path in repository.glob(pattern)}
    copied = sorted(
        path for path in found if not (top / path).exists() and (top / path).resolve().is_relative_to(top.resolve())
    )
    own_file(top, COPIED).write_text("".join(f"{path}\n" for path in copied))
    for path in copied:
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        if (repository / path).is_dir():
            shutil.copytree(repository / path, top / path, symlinks=True, dirs_exist_ok=True)
        else:
            shutil.copy2(repository / path, top / path, follow_symlinks=False)
