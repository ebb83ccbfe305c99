"""llama.cpp's llama-server with one model, which answers to any name."""

import json

from tests.support.stand_ins.services.base import DONE, Service, random_id, tokens
from tests.support.stand_ins.services.handler import Refusal

TYPES = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error", 503: "unavailable_error"}


class LlamaCpp(Service):
    model = "gemma-4-12b-it-qat"
    context = 32768
    loading = False
    drops_tools = False  # as SmolLM2's own template does on a real server, with no error

    def error_body(self, refusal):
        # ggml-org/llama.cpp, tools/server/server-http.cpp, as are the next three refusals
        error = {"code": refusal.status, "message": refusal.message, "type": TYPES.get(refusal.status, "server_error")}
        return {"error": error | refusal.fields}

    def admit(self, path, key, body):
        if self.loading:
            raise Refusal("Loading model", 503)
        super().admit(path, key, body)

    def wrong_path(self, path):
        return Refusal("File Not Found", 404)

    def wrong_key(self, key):
        return Refusal("Invalid API Key", 401)

    def check(self, path, body):
        size = self.prompt_tokens(body)
        if size > self.context:  # ggml-org/llama.cpp#15780, and a 400 before the stream since #16486
            message = "the request exceeds the available context size. try increasing the context size"
            raise Refusal(message, type="exceed_context_size_error", n_prompt_tokens=size, n_ctx=self.context)

    def prompt_tokens(self, body):
        return tokens(body | {"tools": []} if self.drops_tools else body)

    def tools_received(self, body):
        return [] if self.drops_tools else super().tools_received(body)

    def call_id(self):
        return random_id(32)

    def deltas(self, answer):
        for delta in super().deltas(answer):
            yield delta | {"content": None} if "role" in delta else delta  # darshi1337/apogee#139

    def thinking_deltas(self, answer):
        return ({"reasoning_content": word} for word in answer.step.thoughts())  # ggml-org/llama.cpp#24671

    def failure(self, answer):
        # Builds before ggml-org/llama.cpp#16109 use a field that clients skip: coddy-project/coddy-agent#106
        error = self.error_body(Refusal(answer.step.reason, 500))["error"]
        return [f"error: {json.dumps(error)}\n\n", DONE]
