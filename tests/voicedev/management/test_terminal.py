import json
import os
import pty
import subprocess

import psutil

from tests.support.client import script
from tests.support.waiting import is_gone


def test_detached_it_outlives_its_terminal_and_serves_the_agents_command_until_down(own_stack):
    shop, run = own_stack.project("shop"), own_stack.run
    assert "not running" in run("agents", "run", "shop", "Hello").stderr
    terminal, line = pty.openpty()
    command = [*own_stack.program, "up", "--detach", "--no-browser", "--port", str(own_stack.port)]
    assert (
        subprocess.run(
            command, env=own_stack.env, stdin=line, stdout=line, stderr=subprocess.PIPE, start_new_session=True
        ).returncode
        == 0
    )
    assert b"sign-in?key=" in os.read(terminal, 65536)
    os.close(terminal)
    os.close(line)
    try:
        status = run("status")
        assert status.returncode == 0 and own_stack.url in status.stdout
        assert run("agents", "run", "shop", "Hello", "--wait").stdout == "Echo: Hello\n"
        assert run("agents", "send", "atlas", script(["say", "\x1b[2J"], ["ask", "make"])).returncode == 0
        waited = run("agents", "wait", "Atlas")
        assert waited.returncode == 2 and "wants to run `make`" in waited.stdout
        assert json.loads(run("agents", "list", "--json").stdout)["agents"][0]["directory"] == str(shop)
        assert run("agents", "logs", "Atlas", "--last", "2").stdout == "[assistant] \ufffd[2J\n[permission] make\n"
        supervisor = psutil.Process(int((own_stack.home / "up.lock").read_text()))
        everything = supervisor.children(recursive=True)
    finally:
        assert run("down").stdout == "Stopped.\n"

    assert all(is_gone(process.pid) for process in everything)
    assert run("status").returncode == 3
