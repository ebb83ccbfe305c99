"""A committed project, on the hub's machine or on one that dials in, with scripted agents that write in it."""

from pathlib import Path

from tests.support.client import script

FILES = {"a.py": "one\ntwo\nthree\n", "b.py": "b\n", "old.txt": "same\n" * 20, ".gitignore": ".agent-log\n"}


class Repository:
    def __init__(self, user, place, machine):
        self.user, self.machine, self.folder = user, machine, place.project(files=FILES, commit=True)

    def spawn(self, *writes, worktree=True, title=""):
        """Returns the agent, and where it works."""
        steps = task(*writes, title=title)
        made = self.user.tool(
            "spawn_agent", directory=self.folder, task=steps, machine=self.machine, worktree=worktree, fresh=True
        )
        self.user.wait(made["agentId"])
        return made["agentId"], Path(made["directory"])

    def changed(self, agent):
        return {
            file["path"]: (file["added"], file["removed"])
            for file in self.user.tool("review_changes", agent=agent)["files"]
        }

    def contents(self):
        return {file.name: file.read_bytes() for file in self.folder.iterdir() if file.is_file()}

    def set_check(self, command):
        (self.folder / ".voicedev.toml").write_text(f"check = '''{command}'''")


def task(*writes, title=""):
    steps = script(*(["write", *write] for write in writes), ["say", "Done."])
    return f"{title}\n{steps}".strip()
