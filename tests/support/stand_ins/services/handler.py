"""The HTTP side of every stand-in."""

import json
from http.server import BaseHTTPRequestHandler
from time import monotonic, sleep
from urllib.parse import urlsplit


class Refusal(Exception):
    """Becomes the service's error body, with `fields` laid over the usual ones."""

    def __init__(self, message, status=400, **fields):
        super().__init__(message)
        self.message, self.status, self.fields = message, status, fields


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_POST(self):
        service = self.server
        path = urlsplit(self.path).path  # a request meant for a proxy names the host too
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        authorization = self.headers.get("Authorization")
        service.requests.append(body | {"authorization": authorization})
        try:
            service.admit(path, (authorization or "").removeprefix("Bearer "), body)
        except Refusal as refusal:
            service.refusals.append(refusal.message)
            self.refuse(refusal)
            return
        answer = service.answer(body)
        try:
            self.reply(path, answer)
        except OSError:
            service.hang_ups.append(answer.step)

    def reply(self, path, answer):
        step = answer.step
        if step.status != 200:
            self.wait(step)
            self.refuse(self.server.scripted_refusal(step))
            return
        comment = self.server.keep_alive
        if not comment:
            self.wait(step)
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        if comment:
            self.wait(step, comment)
        for event in self.server.events(path, answer):
            self.send(event if isinstance(event, str) else f"data: {json.dumps(event)}\n\n")
        if step.ending != "cut":
            self.send("")

    def wait(self, step, comment=""):
        give_up = monotonic() + 120
        self.ping(comment)
        while step.gate and not step.gate.wait(0.05) and monotonic() < give_up:
            self.ping(comment)
        ready = monotonic() + step.delay
        while monotonic() < ready:
            sleep(min(0.05, step.delay))
            self.ping(comment)

    def ping(self, comment):
        if comment:
            self.send(f": {comment}\n\n")

    def refuse(self, refusal):
        body = json.dumps(self.server.error_body(refusal)).encode()
        self.begin(refusal.status, {"Content-Type": "application/json", "Content-Length": str(len(body))})
        self.wfile.write(body)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
