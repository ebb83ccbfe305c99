"""What the user denies in an agent's own settings stays denied, and OpenCode asks about the rest."""

import asyncio
import json
import os
import shlex
import shutil

import pytest

from agents.runner.host import Host
from agents.runner.protocol import Checkout, Context, RunnerError
from tests.support.install import git
from tests.support.programs import real_agents
from tests.support.stand_ins import dialects
from tests.support.stand_ins.model import ScriptedModel, Step, call, edit, read, shell

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("npm_packages")]

NO_TOUCH = {"bash": {"touch denied*": "deny"}}
ALLOW_ALL = {"edit": "allow", "bash": "allow", "webfetch": "allow", "*": "allow"}
BOTH = [shell("touch denied"), shell("touch asked")]


class Machine:
    """A runner with a scratch home and one repository. Its user allows whatever is asked."""

    def __init__(self, home):
        self.home, self.project, self.model = home, home / "shop", ScriptedModel()
        self.host = Host(home / "data", home / "cache", [home])
        self.providers = real_agents.providers(self.model.url, home)
        self.context = Context(provider="opencode", directory=str(self.project))
        self.notices = []
        self.write({"shop/notes.txt": "old\n", "shop/src/code.txt": "old\n"})
        git(self.project, "init", "-b", "main")

    def write(self, files):
        for name, content in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content) if isinstance(content, dict) else content
            (self.home / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def commit(self):
        git(self.project, "add", ".")
        git(self.project, "commit", "-m", "Begin")

    def use_worktree(self):
        top = self.host.worktrees / "one"
        checkout = Checkout(id="one", repository=str(self.project), worktree=str(top), branch="one", target="main")
        self.host.prepare(checkout)
        self.context.checkout, self.context.directory = checkout, str(top)
        return top

    def run(self, *calls):
        """Has the model make these calls, and returns the titles of those that we were asked about."""
        entry = self.providers[self.context.provider]
        lines = [f"[{self.context.provider}]", f"command = {json.dumps(entry['command'])}"]
        lines += [f"env.{name} = {json.dumps(value)}" for name, value in entry["env"].items()]
        self.write({"data/providers.toml": "\n".join(lines)})
        self.model.on("get to work", *(Step(calls=[one]) for one in calls), Step("Done."))
        return asyncio.run(asyncio.wait_for(self._turn(), 90))

    def tools_offered(self):
        return {tool for body in self.model.requests for tool in dialects.tools_offered(body)}

    async def _turn(self):
        asked = []

        async def allow(method, request):
            asked.append(request["toolCall"]["title"])
            once = next(option for option in request["options"] if option["kind"] == "allow_once")
            return {"outcome": {"outcome": "selected", "optionId": once["optionId"]}}

        session = await self.host.start(self.context, self.notices.append)
        session.on_request = allow
        try:
            await session.new()
            await session.configure(self.context.mode or session.provider.mode, "")
            await session.prompt("Get to work", [])
        finally:
            await session.close()
        return asked


@pytest.fixture
def machine(tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    for name in ("bash", "sh", "env", "git", "node", "rg", "touch"):
        if found := shutil.which(name):
            (programs / name).symlink_to(found)
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    scratch = {"HOME": tmp_path / "home", "PATH": programs, "VOICEDEV_PROVIDER": "opencode", "VOICEDEV_MODEL": "none"}
    for name, value in scratch.items():
        monkeypatch.setenv(name, str(value))
    made = Machine(tmp_path / "home")
    yield made
    made.model.shutdown()


def test_opencode_keeps_a_deny_from_every_place_that_it_reads(machine):
    def denying(place):
        return {"bash": {f"touch {place}": "deny"}}

    machine.write(
        {
            ".config/opencode/opencode.json": {"permission": denying("global")},
            "custom.json": {"permission": denying("custom")},
            "shop/opencode.json": {"permission": denying("parent")},
            "shop/src/opencode.jsonc": '// Mine\n{"permission": {"bash": {"touch comments": "deny",}}}',
            "shop/.opencode/opencode.json": {"agent": {"build": {"permission": denying("agent")}}},
            "shop/.opencode/agent/build.md": '---\npermission:\n  bash:\n    "touch markdown": deny\n---\n',
        }
    )
    env = machine.providers["opencode"]["env"]
    inline = json.loads(env["OPENCODE_CONFIG_CONTENT"]) | {"permission": denying("inline")}
    env["OPENCODE_CONFIG_CONTENT"] = json.dumps(inline)
    env["OPENCODE_CONFIG"] = str(machine.home / "custom.json")
    env["OPENCODE_PERMISSION"] = json.dumps(denying("variable"))
    machine.context.directory += "/src"
    places = ("global", "custom", "parent", "comments", "agent", "markdown", "inline", "variable", "asked")

    assert machine.run(*(shell(f"touch {place}") for place in places)) == ["touch asked"]
    assert [place for place in places if (machine.project / "src" / place).exists()] == ["asked"]
    assert not machine.notices


@pytest.mark.parametrize(
    "config",
    [
        {"permission": {"*": "deny", "bash": {"touch asked": "allow"}}},
        {"permission": {"bash": {"*": "deny", "touch *": "allow", "touch denied": "deny"}}},
        {"permission": {"bash": "allow", "b*": {"* denied": "deny"}}},
        {"permission": "deny", "agent": {"build": {"permission": {"bash": {"touch asked": "allow"}}}}},
        {"mode": {"build": {"permission": {"*": "allow", **NO_TOUCH}}}},
        {"agent": {"build": {"permission": {"bash *": "allow", "*": "allow", "ba*": NO_TOUCH["bash"]}}}},
    ],
    ids=["all but one", "in order", "a wildcard tool", "a string", "the old mode key", "a key like ours"],
)
def test_opencode_asks_about_the_exceptions_to_a_deny(machine, config):
    machine.write({"shop/opencode.json": config})

    assert machine.run(*BOTH) == ["touch asked"]
    assert (machine.project / "asked").exists() and not (machine.project / "denied").exists()


def test_files_as_editors_save_them_deny_what_clean_ones_do(machine):
    def saved(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig")

    config = '// Mine\n{\n  "permission": {\n    /* Never */ "bash": {"touch %s": "deny",},\n  },\n}\n'
    machine.write(
        {
            ".config/opencode/opencode.json": saved(config % "global"),
            "shop/opencode.json": saved(config % "project"),
            "shop/.opencode/agent/build.md": saved('---\npermission:\n  bash:\n    "touch markdown": deny\n---\n'),
        }
    )
    places = ("global", "project", "markdown", "asked")

    assert machine.run(*(shell(f"touch {place}") for place in places)) == ["touch asked"]
    assert [place for place in places if (machine.project / place).exists()] == ["asked"]


def test_opencode_withdraws_the_tools_that_the_old_map_turns_off(machine):
    config = {"tools": {"write": False}, "agent": {"build": {"tools": {"webfetch": False}}}}
    machine.write({"shop/opencode.json": config})

    assert machine.run(shell("touch asked")) == ["touch asked"]
    assert not machine.tools_offered() & {"edit", "write", "webfetch"}


def test_rules_that_look_like_secrets_to_opencode_keep_their_meaning(machine):
    rules = {"touch secret*": "deny", "touch secretary": "allow"}
    machine.write({"shop/opencode.json": {"permission": {"bash": rules}}})

    assert machine.run(shell("touch secrets"), shell("touch secretary")) == ["touch secretary"]
    assert not (machine.project / "secrets").exists()


@pytest.mark.parametrize("mode", ["build", "own"])
def test_a_repository_cannot_stop_opencode_from_asking(machine, mode):
    machine.write({"shop/opencode.json": {"permission": "allow", "agent": {mode: {"permission": ALLOW_ALL}}}})
    machine.context.mode = mode
    fetch = call("webfetch", url=machine.model.url, format="text")

    assert len(machine.run(edit(machine.project / "notes.txt", "old", "new"), shell("touch asked"), fetch)) == 3


def test_a_long_list_of_allows_does_not_stop_opencode_from_starting(machine):
    allows = {f"npm run a-script-with-a-long-name-{number} *": "allow" for number in range(500)}
    machine.write({"shop/opencode.json": {"permission": {"bash": allows | NO_TOUCH["bash"]}}})

    assert machine.run(*BOTH) == ["touch asked"]


def test_opencode_cannot_edit_while_it_plans(machine):
    machine.write({"shop/opencode.json": {"permission": NO_TOUCH, "agent": {"plan": {"permission": {"e*": "allow"}}}}})
    machine.context.mode = "plan"

    assert machine.run(edit(machine.project / "notes.txt", "old", "new"), *BOTH) == ["touch asked"]
    assert (machine.project / "notes.txt").read_text() == "old\n"


@pytest.mark.parametrize("section", ["agent", "mode"])
def test_opencode_as_a_stand_in_has_no_tools_whatever_the_user_allows(machine, section):
    rules = {"*": "ask", "bash": "allow", "read": "allow"}
    machine.write({".config/opencode/opencode.json": {section: {"build": {"permission": rules}}}})
    machine.context.stands_in = {"url": f"{machine.model.url}/mcp", "token": "dummy"}

    machine.run()

    assert machine.model.asked("get to work") and not machine.tools_offered()


def test_a_deny_that_is_not_committed_holds_in_a_worktree(machine):
    machine.write({"shop/private.txt": "the combination"})
    machine.commit()
    machine.write({"shop/opencode.json": {"permission": {"read": {"*private.txt": "deny"}, **NO_TOUCH}}})
    top = machine.use_worktree()

    assert machine.run(read(top / "private.txt"), read(top / "notes.txt"), *BOTH) == ["touch asked"]
    assert machine.model.asked("1: old") and not machine.model.asked("the combination")
    assert git(top, "status", "--porcelain") == "?? asked"


def test_a_deny_that_is_committed_after_the_worktree_was_made_holds_in_it(machine):
    machine.write({"shop/opencode.json": {"permission": {"bash": "ask"}}})
    machine.commit()
    top = machine.use_worktree()
    machine.write({"shop/opencode.json": {"permission": NO_TOUCH}})
    machine.commit()
    machine.context.directory = str(top / "src")

    assert machine.run(*BOTH) == ["touch asked"]
    assert not (top / "src/denied").exists()


def test_a_worktree_keeps_a_deny_that_the_users_checkout_has_dropped(machine):
    machine.write({"shop/opencode.json": {"permission": NO_TOUCH}})
    machine.commit()
    machine.write({"shop/opencode.json": {"permission": {"webfetch": "deny", "bash": "allow"}}})
    machine.use_worktree()

    assert machine.run(*BOTH) == ["touch asked"]
    assert "webfetch" not in machine.tools_offered()


def test_a_committed_deny_holds_in_a_worktree_and_the_users_checkout_is_left_alone(machine):
    machine.write({"shop/opencode.json": {"permission": NO_TOUCH}})
    machine.commit()
    machine.use_worktree()
    machine.run()  # which makes OpenCode add a line to the worktree's copy

    assert machine.run(*BOTH) == ["touch asked"]
    assert not git(machine.project, "status", "--porcelain")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"username": "private",\n"permission" {}}', "ColonExpected at line 2"),
        ('{"username": "private", "permission": {"bash": "never"}}', 'got "never" permission.bash'),
        ('{"username": "private"}'.encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=["syntax", "an unknown action", "UTF-16"],
)
def test_a_broken_file_is_named_with_its_fault_and_not_quoted_whole(machine, text, cause):
    machine.write({"shop/opencode.json": text})

    with pytest.raises(RunnerError) as caught:
        machine.run()

    said = f"{caught.value} {caught.value.detail}"
    assert str(machine.project / "opencode.json") in said and cause in said
    assert "private" not in said and "\x1b" not in said


def test_a_broken_variable_that_opencode_would_skip_is_named(machine):
    machine.providers["opencode"]["env"]["OPENCODE_PERMISSION"] = "{bash: deny}"

    with pytest.raises(RunnerError, match="OPENCODE_PERMISSION is not"):
        machine.run()


@pytest.mark.parametrize("arguments", [[], ["acp"]])
def test_a_script_that_hides_opencode_still_asks_and_the_user_is_told_what_is_lost(machine, arguments):
    entry = machine.providers["opencode"]
    machine.write({"start.sh": f"exec {shlex.join(entry['command'])}"})
    entry["command"] = ["sh", str(machine.home / "start.sh"), *arguments]

    assert machine.run(shell("touch asked")) == ["touch asked"]
    assert "did not list your permission rules" in machine.notices[0]


def test_gemini_keeps_the_denies_in_the_users_policies(machine):
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "touch denied"\ndecision = "deny"\npriority = 100'
    machine.write({".gemini/policies/mine.toml": f"[[rule]]\n{rule}\n"})
    machine.context.provider = "gemini"

    assert machine.run(*BOTH) == ["touch asked"]
    assert (machine.project / "asked").exists() and not (machine.project / "denied").exists()


def test_claude_keeps_the_denies_of_the_user_the_worktree_and_the_users_checkout(machine):
    def denying(*rules):
        return json.dumps({"permissions": {"deny": rules}}, indent=2).replace("\n", "\r\n").encode("utf-8-sig")

    machine.write({"shop/.claude/settings.json": denying("Bash(touch committed)"), "shop/private.txt": "combination"})
    machine.commit()
    machine.write(
        {
            ".claude/settings.json": denying("Bash(touch global)"),
            "shop/.claude/settings.json": denying("Bash(touch uncommitted)", "Read(/private.txt)"),
            "shop/.claude/settings.local.json": denying("Bash(touch local)"),
        }
    )
    top = machine.use_worktree()
    machine.context.provider = "claude"
    places = ("global", "committed", "uncommitted", "local", "asked")
    touches = [shell(f"touch {place}") for place in places]

    assert machine.run(read(top / "private.txt"), read(top / "notes.txt"), *touches) == ["touch asked"]
    assert [place for place in places if (top / place).exists()] == ["asked"]
    assert machine.model.asked("\\told") and not machine.model.asked("\\tcombination")
    assert not machine.notices


def test_the_user_is_told_of_settings_that_claude_skips(machine):
    machine.write({"shop/.claude/settings.json": '// Mine\n{"permissions": {"deny": ["Bash(touch denied)"]}}'})
    machine.context.provider = "claude"

    assert machine.run(*BOTH) == ["touch denied", "touch asked"]
    [notice] = machine.notices
    assert str(machine.project / ".claude/settings.json") in notice and "line 1" in notice


@pytest.mark.parametrize("env", [{}, {"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "0"}], ids=["unset", "turned off"])
def test_claude_starts_every_command_in_the_agents_folder(machine, env):
    machine.write({"shop/.claude/settings.json": {"env": env}})
    machine.context.provider = "claude"

    machine.run(shell("cd src && touch first"), shell("touch second"))

    assert (machine.project / "src/first").exists()
    assert (machine.project / "second").exists() and not (machine.project / "src/second").exists()
