"""The realtime call. docs/voice.md says what it promises."""

from routing.call.call import Call

__all__ = ["Call"]
