"""HTTP and WebSocket bytes on a bare loopback connection, for what a polite client would not do."""

import json
import select
import socket

from tests.support.waiting import PATIENCE

TEXT, PING = 0x1, 0x9
LARGE_FILE = "/static/admin/js/vendor/jquery/jquery.js"


def begin(port, line, *headers, tls=None):
    connection = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
    if tls:
        connection = tls.wrap_socket(connection, server_hostname="127.0.0.1")
    connection.sendall("\r\n".join([f"{line} HTTP/1.1", "Host: 127.0.0.1", *headers, "", ""]).encode())
    return connection


def begin_post(port, path, *headers):
    return begin(port, f"POST {path}", *headers)


def get(path):
    return f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode()


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def open_socket(port, token, tls=None):
    upgrade = ["Upgrade: websocket", "Connection: Upgrade", "Sec-WebSocket-Version: 13"]
    keys = [f"Sec-WebSocket-Key: {'A' * 22}==", f"Authorization: Bearer {token}"]
    connection = begin(port, "GET /ws/", *upgrade, *keys, tls=tls)
    assert b" 101 " in connection.recv(100)
    return connection


def masked(opcode, payload):
    """With a mask of zeros."""
    size = len(payload)
    if size < 126:
        length = bytes([0x80 | size])
    elif size < 2**16:
        length = b"\xfe" + size.to_bytes(2)
    else:
        length = b"\xff" + size.to_bytes(8)
    return bytes([0x80 | opcode]) + length + bytes(4) + payload


def frame(type, **fields):
    return masked(TEXT, json.dumps({"type": type, **fields}).encode())


def send_until_blocked(connection, data, seconds=2):
    """How many bytes went before the server took none for this long."""
    rest = memoryview(data)
    while rest and select.select([], [connection], [], seconds)[1]:
        rest = rest[connection.send(rest[: 2**16]) :]
    return len(data) - len(rest)


def await_hang_up(connection, seconds=PATIENCE):
    """Whether the server reset the connection. Reads nothing."""
    watching = select.poll()
    watching.register(connection, select.POLLHUP)
    return bool(watching.poll(seconds * 1000))


def read_until(connection, mark):
    received, searched = bytearray(), 0
    while received.find(mark, searched) < 0:
        searched = max(0, len(received) - len(mark))
        more = connection.recv(2**20)
        assert more, f"The server hung up after {bytes(received[-300:])}"
        received += more
    return bytes(received)
