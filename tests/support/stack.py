"""A real `voicedev up`, with a scratch home and a PATH that holds none of this machine's agents."""

import atexit
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from functools import cache
from itertools import count
from pathlib import Path

import httpx
import psutil

from chat.speech.config import SpeechConfig
from chat.speech.downloads import fetch_models
from tests.support import postgres, real_agents
from tests.support.cache import CACHE
from tests.support.client import User
from tests.support.model import ScriptedModel
from tests.support.waiting import free_port, is_gone, until
from voicedev.server import broker

CHECKOUT = Path(__file__).parents[2]
SCRIPTED = [sys.executable, "-I", "-S", str(Path(__file__).with_name("acp_agent.py"))]
PROGRAMS = "bash sh env git node rg cat ls sleep echo touch rm mkdir head tail sed grep tr uname which ps pgrep dirname"
# What a download needs on a machine behind a proxy or a mirror.
NETWORK = {
    name: value
    for name, value in os.environ.items()
    if any(part in name.upper() for part in ("SSL", "_CA_", "PROXY", "HF_HUB_"))
}
NUMBERS = count(1)
# Whisper is told the projects' names, and numbered ones would bend what it hears.
PROJECTS = (
    f"{first}-{second}"
    for first in ("amber", "brisk", "coral", "dusty", "early", "frosty", "gentle", "hollow", "ivory", "jolly", "keen")
    for second in ("anchor", "bridge", "canyon", "desert", "engine", "forest", "garden", "harbour", "island", "jungle")
    for second in (second, f"{second}-works", f"{second}-kit")
)


class Stack:
    def __init__(self, folder, *, speech=True, **settings):
        self.folder, self.home, self.root = folder, folder / "data", folder / "home"
        self.model, self.port = ScriptedModel(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = self._console = None
        self.program = [sys.executable, str(CHECKOUT / "manage.py")]
        self.bin = folder / "bin"
        for made in (self.home, self.root, self.bin):
            made.mkdir(parents=True)
        programs = {name: shutil.which(name) for name in PROGRAMS.split()} | {"python3": Path(sys.executable).resolve()}
        for name, path in programs.items():
            if path:
                (self.bin / name).symlink_to(path)
        fetch_models(SpeechConfig(CACHE), print)
        (self.bin / "valkey-server").symlink_to(broker.command(CACHE, print)[0])
        self.env = {
            "PATH": str(self.bin),
            "HOME": str(self.root),
            "VOICEDEV_HOME": str(self.home),
            "VOICEDEV_CACHE": str(CACHE),
        }
        self.env |= {"VOICEDEV_PROVIDER": "scripted", "VOICEDEV_MODEL": "none", **settings}
        if not speech:  # loading it is half of what a start costs
            self.env["VOICEDEV_WHISPER"] = "no such model"
        if os.environ.get("TEST_DATABASE") == "postgres":
            self.env["VOICEDEV_DATABASE_URL"] = postgres.new_database()
        else:
            shutil.copy2(migrated_database(), self.home)
        scripted = {"command": SCRIPTED, "mode": "ask"}
        self.providers = real_agents.providers(self.model.url, self.root) | {"scripted": scripted}
        for flag in ("slow-start", "steering", "signed-out"):
            self.providers[flag] = scripted | {"command": [*SCRIPTED, f"--{flag}"], "sign_in": "scripted login"}
        self.add_providers()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
        self.model.shutdown()

    def with_speech(self):
        self.env.pop("VOICEDEV_WHISPER", None)
        return self

    def add_providers(self, **entries):
        self.providers |= entries
        lines = []
        for name, entry in self.providers.items():
            lines += [f"[{name}]", *(f"{key} = {json.dumps(value)}" for key, value in entry.items() if key != "env")]
            lines += [f"env.{key} = {json.dumps(value)}" for key, value in entry.get("env", {}).items()]
        (partial := self.home / "providers.new").write_text("\n".join(lines))
        partial.replace(self.home / "providers.toml")

    def start(self, *arguments):
        with (self.folder / "output").open("w") as output:
            command = [*self.program, "up", "--no-browser", "--port", str(self.port), *arguments]
            self.process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=output, stderr=output)
        until(lambda: "sign-in?key=" in self.output or self.process.poll() is not None, 120, self.logs)
        assert self.process.poll() is None, self.output
        return self

    def stop(self):
        if self._console:
            self._console.communicate()
            self._console = None
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def logs(self):
        return self.output + "".join(
            f"\n--- {log.name}\n{log.read_text()[-3000:]}" for log in self.home.glob("logs/*.log")
        )

    def assert_no_crash(self):
        for log in self.home.glob("logs/*.log"):
            text = log.read_text()
            assert "Traceback" not in text, f"{log.name}:\n{text[text.index('Traceback') :][:4000]}"

    def health(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", trust_env=False).json()
        return {}

    def await_speech(self):
        until(lambda: self.health().get("speech") in ("ready", "failed"), 120, self.logs)

    def run(self, *arguments, input="", env=None):
        command, env = [*self.program, *arguments], self.env | (env or {})
        return subprocess.run(
            command, env=env, cwd=self.folder, input=input, capture_output=True, text=True, timeout=150
        )

    def django(self, code):
        if not self._console:
            command = [sys.executable, "-m", "tests.support.console"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._console = subprocess.Popen(command, env=self.env, cwd=CHECKOUT, text=True, **pipes)
        print(json.dumps(code), file=self._console.stdin, flush=True)
        return json.loads(self._console.stdout.readline())

    def user(self, name=""):
        name = name or f"user{next(NUMBERS)}"
        return User(
            self, name, self.django(f"from voicedev.auth.accounts import *; result = new_token(user_named({name!r}))")
        )

    def project(self, name="", files=None, *, commit=False, root=None):
        folder = (root or self.root) / (name or next(PROJECTS))
        folder.mkdir(parents=True)
        git(folder, "init", "-b", "main")
        for file, text in (files or {}).items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text)
        if commit:
            git(folder, "add", ".")
            git(folder, "commit", "-m", "Begin")
        return folder

    def part(self, name):
        """The process of the broker, web, agents or tasks."""
        mark = "--unixsocket" if name == "broker" else name
        with suppress(psutil.Error):
            return next((child for child in self.supervisor().children() if mark in child.cmdline()), None)

    def kill(self, name):
        (victim := until(lambda: self.part(name))).kill()
        until(lambda: is_gone(victim.pid))

    def await_health(self):
        until(lambda: self.health().get("status") == "ok", explain=self.logs)

    def supervisor(self):
        return psutil.Process(self.process.pid)

    def descendants(self):
        return self.supervisor().children(recursive=True)


@cache
def migrated_database():
    atexit.register(shutil.rmtree, home := tempfile.mkdtemp())
    subprocess.run(
        [sys.executable, CHECKOUT / "manage.py", "migrate", "-v0", "--skip-checks"],
        env={"VOICEDEV_HOME": home},
        check=True,
    )
    with closing(sqlite3.connect(file := Path(home, "voicedev.sqlite3"))) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return file


def git(folder, *arguments):
    identity = ["-c", "user.name=Tests", "-c", "user.email=tests@localhost"]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(
        ["git", *identity, *arguments], cwd=folder, env=env, text=True, stderr=subprocess.PIPE
    ).rstrip()
