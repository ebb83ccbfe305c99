import subprocess
from contextlib import ExitStack

import httpx

from tests.conftest import missing
from tests.support.client import Socket, open_socket, script
from tests.support.programs import postgres
from tests.support.waiting import free_port, until


def test_two_web_processes_and_two_worker_hosts_share_postgresql_and_redis(own_stack):
    if not postgres.programs():
        missing("PostgreSQL")
    redis, second_web = free_port(), free_port()
    own_stack.env |= {
        "VOICEDEV_DATABASE_URL": postgres.new_database(),
        "VOICEDEV_REDIS_URL": f"redis://127.0.0.1:{redis}/0",
    }
    own_stack.env |= {"VOICEDEV_SECRET_KEY": "shared by every host"}
    (other_home := own_stack.folder / "other-host").mkdir()
    (other_home / "providers.toml").write_text((own_stack.home / "providers.toml").read_text())
    other_project = own_stack.project(root=other_home)
    other_host = {"VOICEDEV_HOME": str(other_home), "VOICEDEV_ROOTS": str(other_home), "VOICEDEV_MACHINE": "builder"}

    with ExitStack() as processes:

        def start(*command, **env):
            process = processes.enter_context(
                subprocess.Popen(command, env=own_stack.env | env, stdout=subprocess.DEVNULL)
            )
            processes.callback(process.terminate)

        start("valkey-server", "--port", str(redis), "--bind", "127.0.0.1", "--save", "")
        user = own_stack.start().user()
        processes.callback(own_stack.stop)
        start(*own_stack.program, "serve", "web", "--port", str(second_web), **other_host)
        start(*own_stack.program, "serve", "agents", **other_host)
        until(lambda: other_project.name in str(user.tool("list_projects")))
        until(
            lambda: (
                httpx.Client(transport=httpx.HTTPTransport(retries=9))
                .get(f"http://127.0.0.1:{second_web}/healthz")
                .is_success
            )
        )

        with Socket(open_socket(f"http://127.0.0.1:{second_web}", user.headers)) as elsewhere:
            made = user.tool("spawn_agent", directory=other_project.name, task=script(["ask", "make"]))
            elsewhere.subscribe(agent := made["agentId"])
            user.answer(elsewhere.await_row(agent, "permission"))

            elsewhere.await_row(agent, text="Got o-allow_once.")
            assert made["machine"] == "builder"
            assert elsewhere.say("Tell Atlas to rest")["kind"] == "assistant"
