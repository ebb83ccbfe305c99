"""GitHub on this machine, for the real `gh` and `git`.

`gh` reaches the API through its `http_unix_socket` setting, and git reaches bare folders through a script that takes
the place of ssh. Both, and the bare folders, last as long as the `with` block.
"""

import shutil
import tempfile
import threading
from pathlib import Path

from tests.support.install import git
from tests.support.stand_ins.github.api import TOKEN, USER, Server
from tests.support.stand_ins.github.records import Issue, Repository

# Git calls it with a host and a command, such as: git@github.com "git-upload-pack 'acme/shop.git'"
SSH = """\
[ "$1" = git@github.com ] || { echo "The stand-in for GitHub does not serve $1." >&2; exit 255; }
eval "set -- $2"
bare="$(dirname "$0")/${2%.git}.git"
[ -d "$bare" ] || { echo "ERROR: Repository not found." >&2; exit 1; }
exec git "${1#git-}" "$bare"
"""


class GitHub:
    def __init__(self, home):
        self.config = home / ".config/gh"
        self.repositories = {}
        self.pulls = []

    def __enter__(self):
        # A socket's path may have only about 100 bytes, which a test's own folder can exceed.
        self.folder = Path(tempfile.mkdtemp(prefix="github-", dir="/tmp"))
        (self.folder / "ssh").write_text(SSH)
        self.server = Server(self.folder / "socket", self.repositories, self.pulls)
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        self.config.mkdir(parents=True, exist_ok=True)
        (self.config / "config.yml").write_text(f"http_unix_socket: {self.server.server_address}\n")
        self.sign_in()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()
        shutil.rmtree(self.folder)

    def sign_in(self, token=TOKEN):
        """Any token but the default is refused."""
        (self.config / "hosts.yml").write_text(f"github.com:\n  user: {USER}\n  oauth_token: {token}\n")

    def sign_out(self):
        (self.config / "hosts.yml").unlink()

    def add_repository(self, name, *, source=None, fork_of=None):
        parent = self.repositories[fork_of] if fork_of else None
        bare = self.folder / f"{name}.git"
        git(self.folder, "clone", "--bare", parent.bare if parent else source.resolve(), bare)
        self.repositories[name] = Repository(name, bare, parent)
        return bare

    def connect(self, project, **remotes):
        # gh reads the rewritten address, so that too has to name github.com.
        git(project, "config", "url.git@github.com:.insteadOf", "https://github.com/")
        git(project, "config", "core.sshCommand", f"sh {self.folder}/ssh")
        git(project, "config", "ssh.variant", "simple")
        for remote, name in remotes.items():
            git(project, "remote", "add", "--fetch", remote, f"https://github.com/{name}.git")

    def add_issue(self, repository, number, *, title, body="", comments=()):
        issue = Issue(repository, number, title, body, list(comments))
        self.repositories[repository].issues[number] = issue
        return issue
