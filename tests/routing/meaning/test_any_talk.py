"""Broken-off and run-together sentences, one after another."""

import random

from routing.meaning import corpus
from routing.router import APPROVAL_INTENTS
from routing.tools import TOOLS

NAMES = {"{agent}": ("Atlas", "Juno", "Oscar", "Bob"), "{project}": ("shop", "api"), "{task}": ("dark mode",)}


def scrap(lines, chance):
    words = chance.choice(lines).split()
    start = chance.choice([0, chance.randrange(len(words))])
    text = " ".join(words[start : start + chance.randint(1, 12)])
    for slot, names in NAMES.items():
        text = text.replace(slot, chance.choice(names))
    return text


def test_whatever_is_said_a_guess_calls_only_real_tools_and_approves_nothing(talk):
    lines = [line for intent, line in corpus.example_lines() if intent not in ("work", "not_for_us")]
    chance = random.Random(1)
    guesses = 0
    for _ in range(25):
        with talk.scene.undone_afterwards():
            for _ in range(4):
                text = chance.choice([", ", " and ", ", no wait, "]).join(
                    scrap(lines, chance) for _ in range(chance.randint(1, 2))
                )
                command, *_ = talk.scene.say(text, spoken=chance.random() < 0.5)
                if command and command.guessed:
                    guesses += 1
                    assert command.intent not in APPROVAL_INTENTS, text
                    assert {call.tool for call in command.calls} <= TOOLS.keys(), text
                    talk.scene.act(command.intent, command.calls, command.question)
    assert guesses > 50
