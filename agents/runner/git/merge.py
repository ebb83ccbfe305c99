"""Landing a worktree's work.

The merge is computed outside any folder, and the target branch then only moves forward. So it is never half done,
and git refuses the move if it would touch a file with uncommitted changes.
"""

import re
from pathlib import Path
from typing import Any

from filelock import FileLock

from agents.runner.git.cli import copied_into, git, maybe, own_file, run, snapshot, stage_everything
from agents.runner.git.worktrees import top_of
from agents.runner.protocol import Checkout, RunnerError

NOBODY = {
    "GIT_AUTHOR_NAME": "Voice Dev",
    "GIT_AUTHOR_EMAIL": "voicedev@localhost",
    "GIT_COMMITTER_NAME": "Voice Dev",
    "GIT_COMMITTER_EMAIL": "voicedev@localhost",
}
MERGE_TREE = ("git", "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z")


def merge(checkout: Checkout, message: str, expected: str) -> dict[str, Any]:
    top = top_of(checkout)
    with FileLock(own_file(Path(checkout.repository), "voicedev.lock")):
        theirs = _commit(top, message, expected)
        ours = git(top, "rev-parse", "--verify", f"refs/heads/{checkout.target}")
        base = git(top, "merge-base", ours, theirs)
        if base == theirs:
            raise RunnerError(f"There is nothing that {checkout.target} does not already have.")
        if base != ours:
            attempt = run(top, *MERGE_TREE, ours, theirs)
            tree, *conflicts = attempt.stdout.split("\0")
            if attempt.returncode == 1 and tree:
                return {"merged": False, "conflicts": list(dict.fromkeys(filter(None, conflicts)))}
            if attempt.returncode:
                raise RunnerError(f"Merging needs git 2.38 or newer. Git said: {attempt.stderr.strip()[:200]}")
            branch = maybe(top, "branch", "--show-current") or checkout.branch
            title = f"Merge {branch} into {checkout.target}"
            parents = ("-p", ours, "-p", theirs)
            theirs = git(top, "commit-tree", tree, *parents, "-m", title, env=_identity(top))
        _advance(top, checkout.target, theirs)
        return {"merged": True, "conflicts": [], "commit": theirs}


def open_pull_request(checkout: Checkout, message: str, expected: str) -> dict[str, Any]:
    top = top_of(checkout)
    remote = maybe(top, "config", f"branch.{checkout.target}.remote") or "origin"
    if not maybe(top, "remote", "get-url", "--", remote):
        raise RunnerError(f"The repository has no remote called {remote}.")
    _commit(top, message, expected)
    # Always under the agent's own branch name: if someone has switched to another, that one is not ours to push.
    git(top, "push", "--", remote, f"HEAD:refs/heads/{checkout.branch}")
    title, _, body = message.partition("\n\n")
    try:
        made = run(
            top,
            "gh",
            "pr",
            "create",
            f"--base={checkout.target}",
            f"--head={checkout.branch}",
            f"--title={title}",
            f"--body={body}",
        )
    except RunnerError as error:
        return {"pushed": True, "url": "", "problem": str(error)}
    # If there is one already, gh fails and names it.
    url = re.search(r"https?://\S+/pull/\d+", made.stdout + made.stderr)
    if url:
        return {"pushed": True, "url": url[0], "problem": ""}
    return {"pushed": True, "url": "", "problem": made.stderr.strip()[-300:]}


def _commit(top: Path, message: str, expected: str) -> str:
    if expected and snapshot(top) != expected:
        raise RunnerError("The files have changed since they were read back, so nothing was done. Ask again.")
    if any(own_file(top, state).exists() for state in ("rebase-merge", "rebase-apply")):
        raise RunnerError("The worktree is in the middle of a rebase. Have the agent finish it first.")
    if unresolved := _unresolved(top):
        raise RunnerError(f"The conflict in {', '.join(unresolved)} is not resolved yet.")
    if added := _tracked_copies(top):
        names = ", ".join(added[:5])
        raise RunnerError(f"The agent added {names} to git, which was only copied in. Have it undo that.")
    stage_everything(top)
    if git(top, "diff", "--cached", "--name-only") or own_file(top, "MERGE_HEAD").exists():
        git(top, "commit", "--message", message, env=_identity(top))
    return git(top, "rev-parse", "HEAD")


def _unresolved(top: Path) -> list[str]:
    unmerged = git(top, "diff", "--name-only", "-z", "--diff-filter=U").split("\0")
    files = [path for path in unmerged if path and (top / path).is_file()]
    return [path for path in files if b"<<<<<<< " in (top / path).read_bytes()]


def _tracked_copies(top: Path) -> list[str]:
    copied = copied_into(top)
    if not copied:
        return []
    return git(top, "--literal-pathspecs", "ls-files", "--", *copied).splitlines()


def _identity(top: Path) -> dict[str, str]:
    return {} if maybe(top, "var", "GIT_COMMITTER_IDENT") else NOBODY


def _where_checked_out(top: Path, branch: str) -> Path | None:
    for entry in git(top, "worktree", "list", "--porcelain", "-z").split("\0\0"):
        fields = entry.split("\0")
        if f"branch refs/heads/{branch}" in fields:
            return Path(fields[0].removeprefix("worktree "))
    return None


def _advance(top: Path, branch: str, commit: str) -> None:
    folder = _where_checked_out(top, branch)
    try:
        if folder:
            git(folder, "merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
        else:
            git(top, "fetch", "--no-write-fetch-head", ".", f"{commit}:refs/heads/{branch}")
    except RunnerError as error:
        if maybe(top, "rev-parse", f"refs/heads/{branch}") == commit:
            return  # it was only a hook after the merge that did not finish
        where = f" in {folder}" if folder else ""
        raise RunnerError(f"Nothing was merged, and {branch}{where} is as it was. {error}") from error
