import numpy as np
import pytest

from chat.speech.turn_taking.echo import is_echo
from tests.support.clients.voice import noise, spoken

SAID = "Atlas finished. It fixed the login bug and all twelve tests pass."


def test_our_own_voice_through_a_room_is_an_echo(transcriber):
    direct = np.pad(spoken(SAID), 4000)
    heard = 0.3 * direct + 0.1 * np.roll(direct, 800) + noise(len(direct) / 16_000, level=0.003)

    assert is_echo(transcriber.utterance(heard, ["Atlas"]), SAID)


@pytest.mark.parametrize("heard", ["fixed the log in bug and all 12 tests", "Atlas finished!", "tests pass"])
def test_a_part_of_what_we_said_is_an_echo(heard):
    assert is_echo(heard, SAID)
    assert not is_echo(heard, "")


@pytest.mark.parametrize(
    "heard",
    [
        "Stop Atlas.",
        "Yes.",
        "Which tests pass?",
        "It fixed the login bug and stop",
        "Tell Juno that Atlas finished, it fixed the login bug and all twelve tests pass, so she can deploy the shop.",
    ],
)
def test_the_user_talking_over_us_is_not_an_echo(heard):
    assert not is_echo(heard, SAID)
