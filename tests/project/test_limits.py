import base64
import json
import socket as sockets

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chat import limits
from tests.agents.test_machine_routes import Machine
from tests.support import voice
from tests.support.client import script
from tests.support.stack import Stack
from tests.support.waiting import until

SEEDED = settings(
    max_examples=250, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
ATOMS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(st.characters(), max_size=12)
)
VALUES = st.recursive(
    ATOMS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("limits")) as running:
        yield running
        running.assert_no_crash()


def test_past_each_limit_the_refusal_is_clear_and_the_socket_goes_on(user, socket, project):
    agent = user.spawn(project, "Go slowly")
    image = base64.b64encode(b"\x89PNG" + bytes(limits.IMAGE_BYTES)).decode()
    for _ in range(limits.QUEUED_TURNS):
        socket.send("send_agent_message", agentId=agent, text="More")

    refusals = [
        socket.request("send_agent_message", agentId=agent, text="One too many"),
        socket.request("send_agent_message", agentId=user.spawn(project), text="Look", images=[image]),
        socket.note("user_audio_note", bytes(limits.NOTE_BYTES + 1), pieces=8),
    ]
    socket.send("user_text", text="x" * limits.FRAME_BYTES)
    socket.send("user_text", text="hello", deep=json.loads("[" * 40 + "]" * 40))

    assert [refusal["code"] for refusal in refusals] == ["too_many", "too_large", "too_large"]
    assert (
        "frame is larger"
        in socket.await_frame("error", message=f"The frame is larger than {limits.FRAME_BYTES // 2**20} MB.")["message"]
    )
    assert "nested" in socket.await_frame("error", code="bad_json")["message"]
    assert socket.say("hello")["text"].startswith("Hello")


@pytest.mark.thorough
def test_a_ten_minute_note_fits_in_one_frame(socket):
    assert socket.note("user_audio_note", voice.wav(voice.silence(600)))["type"] == "ack"

    assert "No speech" in socket.await_row(status="cancelled")["data"]["problem"]


def test_a_flood_of_frames_is_slowed(socket):
    def flood():
        for _ in range(8000):
            socket.send("audio_played", messageId="none", ms=0)
        socket.request("ping")  # frames are counted as they are handled, so wait for that
        return socket.of_type("error", code="too_fast")

    until(flood)

    until(lambda: socket.request("ping")["type"] == "ack")


def test_a_client_that_stops_reading_does_not_grow_the_server(stack, user, project):
    stack.await_speech()
    agent = user.spawn(
        project, script(*[["say", "word ", 19_000], ["tool", "a"]] * 50, *[["say", "word ", 19_000]] * 50)
    )
    user.wait(agent)
    before, frame = stack.part("web").memory_info().rss, json.dumps({"type": "subscribe", "agentId": agent}).encode()
    handshake = "GET /ws/ HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    handshake += f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"

    with sockets.create_connection(("127.0.0.1", stack.port)) as deaf:
        deaf.sendall(f"{handshake}Authorization: Bearer {user.token}\r\n\r\n".encode())
        assert b" 101 " in deaf.recv(100)
        deaf.sendall((bytes([0x81, 0x80 | len(frame), 0, 0, 0, 0]) + frame) * 40)  # 380 MB of answers
        for _ in range(8):  # as long as a client that reads takes to get a fifth of that
            user.rows(agent)

        assert stack.part("web").memory_info().rss - before < 60 * 2**20


def test_no_frame_crashes_or_hangs_the_socket(stack, user, socket, project):
    stack.await_speech()
    agent = user.spawn(project)
    types = stack.django("from routing.frames import FRAMES; result = list(FRAMES)")
    names = "text agentId conversationId audio format isLast after renders messageId"
    names += " messageIds choice values ms images timeZone about watching"
    plausible = st.sampled_from(
        [agent, socket.conversation, "AAAA", "audio/pcm;rate=0", "audio/pcm;rate=16000", True, "../x", "\0"]
    )

    @SEEDED
    @given(st.sampled_from(types), st.dictionaries(st.sampled_from(names.split()), plausible | VALUES, max_size=6))
    def check(type, fields):
        socket.send(type, **fields)
        assert socket.request("ping")["type"] == "ack"

    check()
    assert not socket.of_type("error", code="internal")


@pytest.mark.thorough
def test_no_machine_event_crashes_the_hub(stack, user):
    machine = Machine(user)
    agent = user.spawn("/any", "Go", machine=machine.name)
    types, work = stack.django("from agents.events import SHAPES; result = list(SHAPES)"), machine.poll().json()
    names = st.sampled_from(["id", "title", "status", "kind", "call", "outcome", "message", "used", "mode", "paths"])
    shaped = st.dictionaries(names, VALUES | st.just({"id": "a"}), max_size=3)

    @SEEDED
    @given(st.sampled_from(types), shaped | VALUES, st.none() | VALUES)
    def check(type, content, seq):
        body = json.dumps({"workId": work["workId"], "type": type, "content": content, "seq": seq})
        status = machine.http.post(f"{machine.name}/events", content=body).status_code
        assert status in (200, 400, 409)
        if status == 409:
            user.tool("steer_agent", agent=agent, text="Again")
            work.update(machine.poll().json())

    check()
    assert user.http.get(f"/agents/{agent}").status_code == 200


def test_guessing_at_sign_in_links_is_throttled_and_no_secret_reaches_a_log(stack, user):
    link = user.link()
    httpx.get(link, trust_env=False)

    statuses = [
        httpx.get(f"{link}{number}", trust_env=False).status_code for number in range(limits.SIGN_IN_FAILURES + 1)
    ]

    assert statuses == [401] * limits.SIGN_IN_FAILURES + [429]
    logs = "".join(log.read_text() for log in stack.home.glob("logs/*"))
    assert not [
        secret
        for secret in (link.partition("=")[2], user.token, (stack.home / "secret_key").read_text())
        if secret in logs
    ]
