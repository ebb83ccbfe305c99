"""The GraphQL operations that gh 2.23 sends. Each is known by its name, and gh picks its fields from the answer."""

import json
import re
from http.server import BaseHTTPRequestHandler
from socketserver import UnixStreamServer
from subprocess import CalledProcessError

from tests.support.install import git
from tests.support.stand_ins.github.records import PullRequest

USER = "dana"
TOKEN = "dummy-token"


class Refused(Exception):
    def __init__(self, kind, path, message):
        self.error = {"type": kind, "path": path.split("."), "message": message}


def unprocessable(*problems):
    return Refused("UNPROCESSABLE", "createPullRequest", ", ".join(problems))


class Server(UnixStreamServer):
    def __init__(self, socket, repositories, pulls):
        super().__init__(str(socket), Handler)
        self.repositories = repositories
        self.pulls = pulls
        self.operations = {
            "RepositoryInfo": self.show_repository,
            "IssueByNumber": self.show_issue,
            "CommentsForIssue": self.list_comments,
            "PullRequestByNumber": self.show_pull,
            "PullRequestForBranch": self.list_pulls,
            "PullRequestCreate": self.create_pull,
        }

    def answer(self, query, variables):
        named = re.search(r"\b(?:query|mutation) (\w+)", query)
        operation = named[1] if named else "an unnamed query"
        if operation not in self.operations:
            return {"errors": [{"message": f"The stand-in for GitHub does not serve {operation}."}]}
        try:
            return {"data": self.operations[operation](**variables)}
        except Refused as refusal:
            data = {refusal.error["path"][0]: None}
            if refusal.error["path"] == ["repository", "issue"]:
                # Without this, gh would say that the repository has disabled issues.
                data = {"repository": {"hasIssuesEnabled": True, "issue": None}}
            return {"data": data, "errors": [refusal.error]}

    def repository(self, owner, name):
        full_name = f"{owner}/{name}"
        if full_name not in self.repositories:
            raise Refused("NOT_FOUND", "repository", f"Could not resolve to a Repository with the name '{full_name}'.")
        return self.repositories[full_name]

    def pulls_of(self, repository):
        return {pull.number: pull for pull in self.pulls if pull.repository == repository.name}

    def numbered(self, repository):
        return repository.issues | self.pulls_of(repository)

    def show_repository(self, owner, name):
        return {"repository": self.repository(owner, name).node()}

    def show_issue(self, owner, repo, number):
        issue = self.numbered(self.repository(owner, repo)).get(number)
        if not issue:
            message = f"Could not resolve to an issue or pull request with the number of {number}."
            raise Refused("NOT_FOUND", "repository.issue", message)
        return {"repository": {"hasIssuesEnabled": True, "issue": issue.node()}}

    def list_comments(self, id, endCursor):
        name, _, number = id.partition("#")
        issue = self.numbered(self.repositories[name])[int(number)]
        # In this answer alone, gh fails on a field that it did not ask for.
        return {"node": {"comments": issue.node()["comments"]}}

    def show_pull(self, owner, repo, pr_number):
        pull = self.pulls_of(self.repository(owner, repo)).get(pr_number)
        if not pull:
            message = f"Could not resolve to a PullRequest with the number of {pr_number}."
            raise Refused("NOT_FOUND", "repository.pullRequest", message)
        return {"repository": {"pullRequest": pull.node()}}

    def list_pulls(self, owner, repo, headRefName, states=None):
        repository = self.repository(owner, repo)
        pulls = [pull for pull in self.pulls_of(repository).values() if pull.branch == headRefName]
        nodes = [pull.node() for pull in reversed(pulls) if not states or pull.state in states]
        return {"repository": repository.node() | {"pullRequests": {"nodes": nodes}}}

    def create_pull(self, input):
        repository = self.repositories[input["repositoryId"]]
        base = input["baseRefName"]
        owner, _, branch = input["headRefName"].rpartition(":")
        source = self.fork_of(repository, owner) if owner else repository
        if not source:
            raise unprocessable(
                "Head sha can't be blank, Base sha can't be blank, Head user can't be blank",
                f"Head repository can't be blank, No commits between {repository.owner}:{base} and ",
                "Head ref must be a branch, not all refs are readable",
            )
        head = branch if source is repository else f"{owner}:{branch}"
        check_branches(repository, base, source, branch)
        for pull in self.pulls_of(repository).values():
            if (pull.base, pull.head, pull.state) == (base, head, "OPEN"):
                raise unprocessable(f"A pull request already exists for {source.owner}:{branch}.")
        check_title(input["title"])
        number = max(self.numbered(repository), default=0) + 1
        pull = PullRequest(repository.name, number, input["title"], input.get("body", ""), base=base, head=head)
        self.pulls.append(pull)
        return {"createPullRequest": {"pullRequest": pull.node()}}

    def fork_of(self, repository, owner):
        network = [other for other in self.repositories.values() if other.root is repository.root]
        return next((other for other in network if other.owner == owner), None)


def check_title(title):
    if not title.strip():
        raise unprocessable("Title can't be blank")
    if len(title) > 256:
        raise unprocessable("Title is too long (maximum is 256 characters)")


def check_branches(repository, base, source, branch):
    base_tip, head_tip = repository.tip_of(base), source.tip_of(branch)
    if source is not repository:
        base, branch = f"{repository.owner}:{base}", f"{source.owner}:{branch}"
    no_commits = f"No commits between {base} and {branch}"
    missing = [f"{end} ref must be a branch" for end, tip in [("Head", head_tip), ("Base", base_tip)] if not tip]
    if missing:
        raise unprocessable("Head sha can't be blank", "Base sha can't be blank", no_commits, *missing)
    git(repository.bare, "fetch", "--no-tags", source.bare, head_tip)
    try:
        shared = git(repository.bare, "merge-base", base_tip, head_tip)
    except CalledProcessError:
        raise unprocessable(f"The {branch} branch has no history in common with {base}") from None
    if shared == head_tip:
        raise unprocessable(no_commits)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").partition(" ")[2]
        if not token:
            self.reply(401, {"message": "This endpoint requires you to be authenticated."})
        elif token != TOKEN:
            self.reply(401, {"message": "Bad credentials"})
        elif (self.command, self.headers["Host"], self.path) != ("POST", "api.github.com", "/graphql"):
            self.reply(404, {"message": "Not Found"})
        else:
            request = json.loads(body)
            self.reply(200, self.server.answer(request["query"], request.get("variables") or {}))

    do_GET = do_POST

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *args):
        pass
