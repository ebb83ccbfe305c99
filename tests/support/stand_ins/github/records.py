"""What GitHub keeps, and how its GraphQL API shows each thing."""

from dataclasses import dataclass, field
from pathlib import Path

from tests.support.install import git

MOMENT = "2025-01-15T09:30:00Z"
LAST_PAGE = {"hasNextPage": False, "endCursor": None}
ONLY_FOR_STATUSES = {"PENDING", "EXPECTED", "ERROR"}
STATUS_STATES = ONLY_FOR_STATUSES | {"SUCCESS", "FAILURE"}
UNFINISHED = {"QUEUED", "IN_PROGRESS", "WAITING", "REQUESTED"}
CONCLUSIONS = {
    "SUCCESS",
    "FAILURE",
    "NEUTRAL",
    "SKIPPED",
    "CANCELLED",
    "TIMED_OUT",
    "ACTION_REQUIRED",
    "STARTUP_FAILURE",
    "STALE",
}


@dataclass
class Repository:
    name: str
    bare: Path
    parent: "Repository | None"
    issues: dict = field(default_factory=dict)

    @property
    def owner(self):
        return self.name.partition("/")[0]

    @property
    def root(self):
        return self.parent.root if self.parent else self

    def tip_of(self, branch):
        lines = git(self.bare, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        return dict(line.split(" ") for line in lines.splitlines()).get(branch)

    def node(self):
        return {
            "id": self.name,
            "name": self.name.partition("/")[2],
            "owner": {"login": self.owner},
            "hasIssuesEnabled": True,
            "viewerPermission": "WRITE",
            "defaultBranchRef": {"name": git(self.bare, "symbolic-ref", "--short", "HEAD")},
            "parent": self.parent.node() if self.parent else None,
        }


@dataclass
class Issue:
    repository: str
    number: int
    title: str
    body: str
    comments: list = field(default_factory=list)
    state: str = "OPEN"

    @property
    def url(self):
        return f"https://github.com/{self.repository}/issues/{self.number}"

    def node(self):
        comments = [self.comment_node(number, body) for number, body in enumerate(self.comments, start=1)]
        return {
            "__typename": type(self).__name__,
            "id": f"{self.repository}#{self.number}",
            "number": self.number,
            "title": self.title,
            "body": self.body,
            "url": self.url,
            "state": self.state,
            "comments": {"nodes": comments, "pageInfo": LAST_PAGE, "totalCount": len(comments)},
        }

    def comment_node(self, number, body):
        return {
            "id": f"IC_{self.number}_{number}",
            "author": {"login": "sam"},
            "authorAssociation": "NONE",
            "body": body,
            "createdAt": MOMENT,
            "reactionGroups": [],
            "url": f"{self.url}#issuecomment-{number}",
        }


@dataclass(kw_only=True)
class PullRequest(Issue):
    base: str
    head: str  # "branch", or "owner:branch" from a fork
    checks: dict = field(default_factory=dict)  # {name: state}; see `check_node`

    @property
    def url(self):
        return f"https://github.com/{self.repository}/pull/{self.number}"

    @property
    def branch(self):
        return self.head.rpartition(":")[2]

    def node(self):
        fork_owner = self.head.rpartition(":")[0]
        checks = [check_node(name, state) for name, state in self.checks.items()]
        rollup = {"contexts": {"nodes": checks, "pageInfo": LAST_PAGE}} if checks else None
        return super().node() | {
            "baseRefName": self.base,
            "headRefName": self.branch,
            "isCrossRepository": bool(fork_owner),
            "headRepositoryOwner": {"login": fork_owner or self.repository.partition("/")[0]},
            "statusCheckRollup": {"nodes": [{"commit": {"statusCheckRollup": rollup}}]},
        }


def check_node(name, state):
    """A commit status if its state is PENDING, EXPECTED or ERROR or its name is like "ci/build", else a check run."""
    url = "https://ci.example/1"
    if state in ONLY_FOR_STATUSES or ("/" in name and state in STATUS_STATES):
        return {"__typename": "StatusContext", "context": name, "state": state, "targetUrl": url, "createdAt": MOMENT}
    run = {
        "__typename": "CheckRun",
        "name": name,
        "checkSuite": {"workflowRun": {"workflow": {"name": "CI"}}},
        "startedAt": MOMENT,
        "detailsUrl": url,
    }
    if state in UNFINISHED:
        return run | {"status": state, "conclusion": None, "completedAt": None}
    if state in CONCLUSIONS:
        return run | {"status": "COMPLETED", "conclusion": state, "completedAt": MOMENT}
    raise ValueError(f"GitHub has no check state {state!r}.")
