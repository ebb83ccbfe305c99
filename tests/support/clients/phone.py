"""A call as a program makes it. Audio goes in at once, and nothing counts as played until the test says so."""

import base64

import numpy as np

from chat.speech.decoding import decode
from tests.support.clients import voice
from tests.support.waiting import until


class Phone:
    def __init__(self, user):
        user.stack.await_speech()
        self.socket = user.socket()
        self.played = set()
        self.feed(voice.silence(0.1))
        self.socket.await_frame("call_state", state="listening")

    def feed(self, samples, **more):
        audio = voice.pcm(samples)
        for at in range(0, len(audio), 6400):
            chunk = base64.b64encode(audio[at : at + 6400]).decode()
            self.socket.send("realtime_audio_chunk", audio=chunk, format="audio/pcm;rate=16000", **more)

    def utter(self, text):
        self.feed(np.concatenate([voice.silence(0.3), voice.clearly(text), voice.silence(2)]))

    def say(self, text):
        """Returns the written reply, once its audio has been played."""
        known = self.socket.endings()
        self.utter(text)
        reply = self.socket.next_ending(known)
        self.hear(reply["text"].split()[-1].strip(".?`"), reply["messageId"])
        return reply["text"]

    def clauses(self, message_id):
        return self.socket.of_type("audio_output", messageId=message_id)

    def words(self, message_id):
        return " ".join(clause["text"] for clause in self.clauses(message_id))

    def samples(self, message_id):
        return np.concatenate(
            [decode(base64.b64decode(one["audio"]), one["format"]) for one in self.clauses(message_id)]
        )

    def receive(self, ending, message_id=None):
        """The id of the next spoken message, once its audio has come as far as these words."""

        def found():
            ids = [message_id] if message_id else [frame["messageId"] for frame in self.socket.of_type("audio_output")]
            return next((id for id in ids if id not in self.played and ending in self.words(id)), None)

        return until(found, explain=lambda: [(frame.get("text"), frame["type"]) for frame in self.socket.frames[-20:]])

    def play(self, message_id, share=1.0):
        self.played.add(message_id)
        self.socket.request("audio_played", messageId=message_id, ms=share * len(self.samples(message_id)) / 16)

    def hear(self, ending, message_id=None):
        self.play(message_id := self.receive(ending, message_id))
        return self.words(message_id)

    def controls(self):
        return [frame["action"] for frame in self.socket.of_type("audio_control")]
