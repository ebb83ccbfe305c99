"""Running git, and reading a folder's files without touching its index."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from agents.runner.protocol import RunnerError, Site
from agents.runner.providers.launch import users_environment

PATIENCE_SECONDS = 100
COPIED = "voicedev-copied"
# Nobody is there to answer a prompt, and reading must not take the locks that the agent's own git needs.
UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_EDITOR": "true",
    "GH_PROMPT_DISABLED": "1",
}


def run(folder: Path, *command: str, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    everything = users_environment() | UNATTENDED | (env or {})
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=everything,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise RunnerError(f"`{command[0]}` did not finish in {PATIENCE_SECONDS} s.") from error
    except OSError as error:
        if not folder.is_dir():
            raise RunnerError(f"{folder} no longer exists.") from error
        raise RunnerError(f"`{command[0]}` is not installed.") from error


def git(folder: Path, *arguments: str, env: dict[str, str] | None = None) -> str:
    done = run(folder, "git", *arguments, env=env)
    if done.returncode:
        complaint = " ".join((done.stderr or done.stdout).split())
        raise RunnerError(f"Git said: {complaint[-600:]}")
    return done.stdout.removesuffix("\n")


def maybe(folder: Path, *arguments: str) -> str:
    """Empty if git fails."""
    try:
        return git(folder, *arguments)
    except RunnerError:
        return ""


def own_file(top: Path, name: str) -> Path:
    """A file in this worktree's private part of the git folder."""
    return Path(git(top, "rev-parse", "--absolute-git-dir"), name)


def site_of(folder: Path, roots: Sequence[Path]) -> Site:
    top = Path(maybe(folder, "rev-parse", "--show-toplevel") or "/")
    if not _is_repository_of(top, folder) or not any(map(top.is_relative_to, roots)):
        return Site(directory=str(folder))
    has_commit = maybe(top, "rev-parse", "--verify", "HEAD")
    branch = maybe(top, "branch", "--show-current") if has_commit else ""
    return Site(directory=str(folder), repository=str(top), branch=branch)


def _is_repository_of(top: Path, folder: Path) -> bool:
    # A home folder that is under git for its dotfiles does not make every folder in it a repository.
    if top == Path.home() or not (top / ".git").exists():
        return False
    return top == folder or bool(maybe(folder, "ls-files", "--", "."))


def copied_into(top: Path) -> list[str]:
    listing = own_file(top, COPIED)
    return listing.read_text().splitlines() if listing.exists() else []


def stage_everything(top: Path, env: dict[str, str] | None = None) -> None:
    """Less the files that were copied in from the project, which often hold secrets."""
    not_ignored = [path for path in copied_into(top) if not maybe(top, "check-ignore", "--", path)]
    left_out = [f":(exclude,literal){path}" for path in not_ignored]
    git(top, "add", "--all", "--", ".", *left_out, env=env)


def snapshot(top: Path) -> str:
    """The id of a tree with the files as they are now, tracked or not."""
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": os.fspath(Path(scratch, "index"))}
        index = own_file(top, "index")
        if index.exists():
            shutil.copy2(index, env["GIT_INDEX_FILE"])  # with its time, by which git judges what is stale
        stage_everything(top, env)
        return git(top, "write-tree", env=env)
