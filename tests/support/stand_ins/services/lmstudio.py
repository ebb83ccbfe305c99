"""LM Studio's server. Bare issue numbers are those of lmstudio-ai/lmstudio-bug-tracker."""

from secrets import randbelow

from tests.support.stand_ins.services.base import Service, tokens
from tests.support.stand_ins.services.handler import Refusal


class LMStudio(Service):
    model = "google/gemma-4-26b-a4b"  # with one model loaded, any name is taken for it: #619
    context = 32768  # often 4,096: Gitlawb/openclaude#353
    overflows_silently = False  # a well-formed stream with nothing in it: #2339

    def error_body(self, refusal):
        return {"error": refusal.message}  # Gitlawb/openclaude#353

    def wrong_path(self, path):
        return Refusal(f"Unexpected endpoint or method. (POST {path})", 200)  # #618

    def events(self, path, answer):
        if tokens(answer.body) <= self.context:
            return super().events(path, answer)
        # The status is 200 all the same: #2322, worded as in #2205
        message = (
            "The number of tokens to keep from the initial prompt is greater than the context length. "
            "Try to load the model with a larger context length, or provide a shorter input"
        )
        self.refusals.append(message)
        return self.finish(answer, "stop") if self.overflows_silently else [stream_error(message)]

    def call_id(self):
        return str(10**8 + randbelow(9 * 10**8))  # lmstudio-ai/docs, 3_openai-compat/tools.mdx

    def thinking_deltas(self, answer):
        return ({"reasoning_content": word} for word in answer.step.thoughts())  # lmstudio-ai/docs, api-changelog.md

    def error(self, answer):
        yield stream_error(answer.step.reason)


def stream_error(message):
    return {"error": {"message": message}, "message": message}  # zendev-sh/goai#110
