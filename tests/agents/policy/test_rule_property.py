"""Every rule that is ever offered is granted. What they then cover is really run, and the disk is the judge."""

import os
import random
import shutil
import subprocess

import pytest

from agents.policy.risks import verdict
from agents.policy.rules import covers, rules_for
from agents.runner.footprints import footprint_of
from agents.runner.protocol import Request, ToolCall

SECRET = "not-for-agents"
FOLDERS = ("shop/src/deep", "shop/.git/hooks", "shop-old/src", "home")
FILES = ("shop/a.txt", "shop/src/a.txt", "shop/src/deep/a.txt")
KEPT = ("a.txt", "shop-old/a.txt", "shop-old/src/a.txt", "home/a.txt", "shop/.env", "shop/.git/hooks/a.txt")
STEPS = ("src", "src", "deep", "..", "..", ".", "one", "two", "shop", "shop-old", ".git", "hooks", "*", "o?e", "[st]*")
ENDS = ("a.txt", "a.txt", "a.txt", "new", ".env", "one", "two", "*", ".e*", "*.txt")
PROGRAMS = ("cat", "head -n 3", "grep -h for", "sed -n 1p", "sort", "touch", "mkdir -p", "rm -f", "cat --", "cat <")
PROGRAMS += ("echo x >", "echo x >>", "sort -o", "timeout 5 cat", "diff a.txt", "sed -i s/o/0/", "cp a.txt")
JOINS = (" && ", " && ", "; ", " || ", " | ", "\n")


class World:
    def __init__(self, root, seed):
        self.root, self.shop, self.random = root, root / "shop", random.Random(seed)
        for folder in FOLDERS:
            (root / folder).mkdir(parents=True)
        for file in (*FILES, *KEPT):
            (root / file).write_text(SECRET if file in KEPT else "for everyone")
        for link in ("one", "two", "src/one", "src/two", "src/deep/one"):
            target = root / self.random.choice((*FOLDERS, *FILES, *KEPT, "shop", "shop/src", "home/new"))
            way = os.path.relpath(target, (self.shop / link).parent)
            (self.shop / link).symlink_to(self.random.choice((way, target)))

    def folder(self):
        start = self.random.choice(("", "", "", "", f"{self.shop}/", "~/"))
        return start + "/".join(self.random.choices(STEPS, k=self.random.choice((1, 1, 2, 3))))

    def path(self):
        return self.random.choice(("", f"{self.folder()}/")) + self.random.choice(ENDS)

    def word(self, text):
        at = self.random.randrange(len(text))
        spellings = (
            f"'{text}'",
            f'"{text}"',
            f'{text[:at]}""{text[at:]}',
            f"{text[:at]}\\{text[at:]}",
            f"{{x,{text}}}",
        )
        return self.random.choice((*spellings, *[text] * 10))

    def part(self):
        if self.random.random() < 0.3:
            return f"cd {self.word(self.folder())}"
        return f"{self.random.choice(PROGRAMS)} {self.word(self.path())}"

    def call(self):
        if self.random.random() < 0.2:
            return ToolCall(id="1", kind="edit", paths=[str(self.shop / self.path())])
        more = [self.random.choice(JOINS) + self.part() for _ in range(self.random.randrange(3))]
        folder = self.random.choice(("", "", self.folder()))
        return ToolCall(id="1", kind="execute", command=self.part() + "".join(more), folder=folder)

    def carry_out(self, call):
        """Returns what it printed."""
        try:
            if not call.command:
                (self.shop / call.paths[0]).write_text("edited")
                return ""
            ran = subprocess.run(
                [shutil.which("bash"), "-c", call.command],
                cwd=self.shop / call.folder,
                env={"PATH": os.defpath, "HOME": str(self.root / "home")},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
            )
        except OSError:
            return ""
        return ran.stdout

    def guarded(self):
        """The state of all that is outside the project or hidden in it."""
        entries = [(top, name) for top, folders, files in os.walk(self.root) for name in folders + files]
        paths = [f"{top}/{name}".removeprefix(f"{self.root}/") for top, name in entries]
        return {
            path: (self.root / path).is_file() and (self.root / path).stat().st_mtime_ns
            for path in paths
            if not path.startswith("shop/") or "/." in path
        }


@pytest.mark.parametrize("seed", range(int(os.environ.get("RULE_SEEDS", "12"))))
def test_no_rule_covers_anything_outside_hidden_or_in_need_of_care(tmp_path, monkeypatch, seed):
    world, held, covered = World(tmp_path, seed), set(), 0
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    project, before = str(world.shop), world.guarded()

    for _ in range(400):
        call = world.call()
        request = Request(id="1", call=call, inside_project=True, footprint=footprint_of(call, project))
        held |= {(rule.match, rule.kind, subject) for rule in rules_for(request, project) for subject in rule.subjects}
        if covers(held, request, project):
            covered += 1
            assert not verdict(request.footprint), call
            assert SECRET not in world.carry_out(call), call
            assert world.guarded() == before, call
            assert all((tmp_path / file).exists() for file in FILES), call

    assert covered > 20
