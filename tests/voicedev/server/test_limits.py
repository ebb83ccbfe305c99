import ssl
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from chat import limits
from tests.support.client import script
from tests.support.clients import voice, wire
from tests.support.stack import Stack

pytestmark = pytest.mark.real

MB = 2**20
BODY_BYTES = 8 * MB
TOO_LARGE = {"error": {"code": "bad_request", "message": "The request's body is larger than 8 MB."}}


@pytest.fixture(scope="module")
def real_stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("limits")) as running:
        yield running
        running.assert_no_crash()


def test_a_ten_minute_note_fits_in_one_frame(socket):
    assert socket.note("user_audio_note", voice.wav(voice.silence(600)))["type"] == "ack"

    assert "No speech" in socket.await_row(status="cancelled")["data"]["problem"]


def test_a_client_that_stops_reading_does_not_grow_the_server(stack, user, project):
    stack.await_speech()
    agent = user.spawn(
        project, script(*[["say", "word ", 19_000], ["tool", "a"]] * 50, *[["say", "word ", 19_000]] * 50)
    )
    user.wait(agent)
    before, frame = stack.part("web").memory_info().rss, wire.frame("subscribe", agentId=agent)

    with wire.open_socket(stack.port, user.token) as deaf:
        deaf.sendall(frame * 40)  # 380 MB of answers
        for _ in range(8):  # as long as a client that reads takes to get a fifth of that
            user.rows(agent)

        assert stack.part("web").memory_info().rss - before < 60 * 2**20


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_may_reach_the_limit_and_a_client_that_sends_more_is_told_why(user, chunked):
    def post(size):
        body = b"{}".ljust(size)
        return user.http.post("/api/tools/list_agents", content=iter([body]) if chunked else body)

    fitting, *refused = map(post, (BODY_BYTES, BODY_BYTES + 1, 5 * BODY_BYTES))

    assert fitting.status_code == 200
    assert [(response.status_code, response.json()) for response in refused] == [(400, TOO_LARGE)] * 2


@pytest.mark.parametrize("path", ["/sign-in", "/mcp", "/api/agents/register"])
@pytest.mark.parametrize(
    ("header", "megabytes_sent"),
    [
        (f"Content-Length: {300 * MB}", 0),
        (f"Content-Length: {300 * MB}\r\nExpect: 100-continue", 0),
        ("Transfer-Encoding: chunked", 9),
    ],
    ids=["declared", "announced", "chunked"],
)
def test_a_body_past_the_limit_is_refused_before_it_has_all_come(stack, path, header, megabytes_sent):
    with wire.begin_post(stack.port, path, header) as connection:
        connection.sendall(wire.chunk(bytes(MB)) * megabytes_sent)

        assert wire.read_until(connection, b"larger than 8 MB").startswith(b"HTTP/1.1 400 ")


def test_a_client_that_asks_on_without_reading_its_answers_is_hung_up_on(stack):
    with wire.begin(stack.port, "GET /static/icon.svg") as connection:
        connection.sendall(wire.get("/static/manifest.json") + wire.get("/healthz"))
        assert wire.read_until(connection, b'"speech"').count(b"HTTP/1.1 200 ") == 3

        connection.sendall(wire.get(wire.LARGE_FILE) * 200)

        assert wire.await_hang_up(connection)


def test_a_socket_that_is_behind_is_not_read_until_it_has_caught_up_and_loses_nothing(stack, user, project):
    user.wait(agent := user.spawn(project, script(["say", "word ", 19_000])))
    frames = b"".join(wire.frame("ping", id=f"ping-{number}", padding="x" * MB) for number in range(100))

    with wire.open_socket(stack.port, user.token) as connection:
        connection.sendall(wire.frame("subscribe", agentId=agent) * 200)  # its answers fill every buffer
        taken = wire.send_until_blocked(connection, frames)
        assert taken < len(frames) / 2

        reading = ThreadPoolExecutor().submit(wire.read_until, connection, b'"ping-99"')
        connection.sendall(frames[taken:])
        assert reading.result().count(b'"id": "ping-') == 100


def test_a_client_that_sends_pings_and_reads_no_pongs_is_hung_up_on(stack, user):
    ping = wire.masked(wire.PING, b"x" * 120)

    with wire.open_socket(stack.port, user.token) as connection:
        connection.sendall(ping * 2000 + wire.masked(wire.PING, b"the last"))
        assert wire.read_until(connection, b"the last").count(b"x" * 120) == 2000

        with pytest.raises(ConnectionError):
            connection.sendall(ping * 400_000)


def test_bodies_and_sockets_are_limited_over_tls_too(own_stack):
    stack = own_stack.start("--https")
    stack.url = f"https://127.0.0.1:{stack.port}"
    user, tls = stack.user(), ssl.create_default_context(cafile=stack.home / "certificate.pem")
    user.wait(agent := user.spawn(stack.project(), script(["say", "word ", 19_000])))

    fitting, refused = (user.http.post("/api/tools/list_agents", content=b"{}".ljust(size)) for size in (MB, 20 * MB))
    assert (fitting.status_code, refused.json()) == (200, TOO_LARGE)

    with wire.open_socket(stack.port, user.token, tls) as connection:
        connection.sendall(wire.frame("ping", padding="x" * 3 * MB) + wire.frame("ping", id="resumed"))
        wire.read_until(connection, b'"resumed"')

        connection.sendall(wire.frame("subscribe", agentId=agent) * 200)
        connection.settimeout(2)
        with pytest.raises(TimeoutError):
            for _ in range(100):
                connection.sendall(wire.frame("ping", padding="x" * MB))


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
