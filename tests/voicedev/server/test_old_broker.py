"""A Redis that is too old for us, such as the 6.0 of Ubuntu 22.04."""

import socketserver
import threading

import pytest

from tests.support.stack import NETWORK
from voicedev.server import broker

# What Redis 6.0.16 prints. set-proc-title came in 6.2 RC3, by the 00-RELEASENOTES of Redis 6.2.0.
OLD_REDIS = """#!/bin/sh
case "$*" in
--version) echo "Redis server v=6.0.16 sha=00000000:0 malloc=libc bits=64 build=425348efdef25c19" ;;
*) echo "Bad directive or wrong number of arguments" >&2; exit 1 ;;
esac
"""
NEW_ENOUGH = OLD_REDIS.replace("6.0.16", "6.2.0")


class OldServer(socketserver.StreamRequestHandler):
    """Tells its version, and knows no other command."""

    def handle(self):
        for header in self.rfile:
            lines = [self.rfile.readline().strip() for _ in range(2 * int(header[1:]))]
            info = f"# Server\r\nredis_version:{self.server.version}\r\n"
            answer = f"${len(info)}\r\n{info}" if lines[1] == b"INFO" else "-ERR unknown command"
            self.wfile.write(f"{answer}\r\n".encode())


@pytest.fixture
def old_server():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), OldServer) as server:
        server.version, server.url = "6.0.16", f"redis://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def put_on_path(folder, name, script):
    (folder / name).write_text(script)
    (folder / name).chmod(0o755)
    return str(folder / name)


def test_an_old_redis_on_path_does_not_stop_the_start(own_stack):
    (own_stack.bin / "valkey-server").unlink()
    put_on_path(own_stack.bin, "redis-server", OLD_REDIS)
    own_stack.env |= NETWORK

    user = own_stack.start().user()

    assert user.socket().say("what is 3 + 4")["text"] == "That's 7."
    assert own_stack.part("broker").name() == "valkey-server"


@pytest.mark.parametrize(
    "unfit",
    [OLD_REDIS, "#!/bin/sh\nexit 127\n", "half a program"],
    ids=["too old", "a shim that fails", "not a program"],
)
def test_a_server_that_cannot_serve_is_passed_over(tmp_path, monkeypatch, unfit):
    monkeypatch.setenv("PATH", str(tmp_path))
    put_on_path(tmp_path, "valkey-server", unfit)
    assert broker.find(tmp_path / "cache") is None

    fit = put_on_path(tmp_path, "redis-server", NEW_ENOUGH)
    assert broker.find(tmp_path / "cache") == fit


def test_an_old_server_of_the_users_own_is_named_as_the_cause(own_stack, old_server):
    own_stack.env["VOICEDEV_REDIS_URL"] = old_server.url
    own_stack.providers.clear()
    own_stack.add_providers()
    cause = "is Redis 6.0.16, and 6.2 or newer is needed"

    assert cause in own_stack.run("up", "--no-browser", "--port", str(own_stack.port)).stderr
    assert cause in own_stack.run("doctor").stdout

    old_server.version = "6.2.0"
    broker.check_age(old_server.url)
