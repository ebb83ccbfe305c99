"""A real `voicedev runner` with a home and a root of its own, on a line that a test can stall."""

import select
import shutil
import socket
import subprocess
import threading
from contextlib import suppress

import psutil

from tests.support.install import NUMBERS
from tests.support.waiting import until

GATEWAY_ERROR = b'HTTP/1.1 502 Bad Gateway\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n{"code": 502}'


class Line:
    """Forwards TCP to the hub."""

    def __init__(self, port):
        self._port, self._server = port, socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._server.getsockname()[1]}"
        self.is_up, self.swallow, self._era = True, None, 0
        self.fails_at = None  # the next request that holds these bytes gets a gateway's error
        threading.Thread(target=self._accept, daemon=True).start()

    def stall(self):
        """The connections that are open stay open and carry nothing more, as after a sleep."""
        self._era += 1

    def close(self):
        self._server.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError), self._server:
            while True:
                threading.Thread(target=self._forward, args=[self._server.accept()[0], self._era], daemon=True).start()

    def _forward(self, near, era):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self._port)) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.is_up:
                source = select.select([near, far] if era == self._era else [near], [], [])[0][0]
                data = source.recv(65536)
                if not data and (source is near or era == self._era):
                    return
                if source is far and self.swallow and self.swallow in data:
                    self.swallow = None  # this reply is lost
                    return
                if source is near and self.fails_at and self.fails_at in data:
                    self.fails_at = None
                    near.sendall(GATEWAY_ERROR)
                    return
                if era == self._era and self.is_up:
                    (far if source is near else near).sendall(data)


class Remote:
    def __init__(self, user, name="", **settings):
        self.settings = settings
        self.user, self.stack, self.name = user, user.stack, name or f"desk{next(NUMBERS)}"
        self.home, self.root = (self.stack.folder / self.name / part for part in ("data", "home"))
        self.home.mkdir(parents=True)
        self.root.mkdir()
        shutil.copy(self.stack.home / "providers.toml", self.home)
        self.token, self.line, self.process = user.add_machine(self.name), Line(self.stack.port), None

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(30)
        self.line.close()

    def start(self):
        env = {
            "PATH": self.stack.env["PATH"],
            "HOME": str(self.root),
            "VOICEDEV_HOME": str(self.home),
            "VOICEDEV_TOKEN": self.token,
        }
        env |= {"VOICEDEV_PROVIDER": "scripted", "VOICEDEV_MODEL": "none", **self.settings}
        command = [*self.stack.program, "runner", "--hub", self.line.url, "--name", self.name]
        with (self.home / "output").open("w") as output:
            self.process = subprocess.Popen(command, env=env, stdout=output, stderr=output)
        until(lambda: "Connected" in self.output, explain=lambda: self.output)
        return self

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def output(self):
        return (self.home / "output").read_text()

    def project(self, name="", **more):
        return self.stack.project(name, root=self.root, **more)
