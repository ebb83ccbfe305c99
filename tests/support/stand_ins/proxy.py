"""A proxy on loopback that leads nowhere but to one of the tests' own servers."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

DOMAIN_NAME, IPV4 = 3, 1


class Proxy(ThreadingTCPServer):
    """It speaks SOCKS5 (RFC 1928) and plain HTTP. `asked` has the first line or the host of each request."""

    daemon_threads = True

    def __init__(self, behind):
        super().__init__(("127.0.0.1", 0), Handler)
        self.behind, self.asked = behind, []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Handler(BaseRequestHandler):
    def handle(self):
        opening = self.request.recv(200, socket.MSG_PEEK)
        with suppress(OSError):
            self.server.asked.append(
                self.greet() if opening[:1] == b"\x05" else opening.decode("latin-1").split("\r")[0]
            )
            self.server.behind.serve_on(self.request)

    def read(self, size):
        return self.request.recv(size, socket.MSG_WAITALL)

    def greet(self):
        self.read(self.read(2)[1])
        self.request.sendall(b"\x05\x00")
        kind = self.read(4)[3]
        host = (
            self.read(self.read(1)[0]).decode() if kind == DOMAIN_NAME else self.read(4 if kind == IPV4 else 16).hex()
        )
        self.read(2)
        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        return f"SOCKS {host}"
