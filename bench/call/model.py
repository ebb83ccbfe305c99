"""The scripted model that both pipelines talk to: an OpenAI-compatible chat endpoint on loopback."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FIRST_TOKEN_SECONDS = 0.3
SECONDS_PER_WORD = 0.02
# It opens with no "Sure," which would be a filler.
REPLY = "That depends on the size of the project and on who reads it."


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        began = time.monotonic()
        self.rfile.read(int(self.headers["Content-Length"]))
        # A pipeline hangs up on a reply that the user has talked over.
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for count, word in enumerate(REPLY.split()):
                time.sleep(max(0, began + FIRST_TOKEN_SECONDS + count * SECONDS_PER_WORD - time.monotonic()))
                self.send_delta({"role": "assistant", "content": f" {word}" if count else word}, None)
            self.send_delta({}, "stop")
            self.wfile.write(b"data: [DONE]\n\n")

    def send_delta(self, delta, finish_reason):
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": [choice]}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *args):
        pass


@contextmanager
def scripted_model():
    """Gives its URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
