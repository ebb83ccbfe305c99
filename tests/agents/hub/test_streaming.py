"""The cost of the hot path. test_machine_routes.py has what it stores."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from agents.hub.streaming import Report, append
from agents.models import Machine
from agents.runner.protocol import Event

pytestmark = pytest.mark.database


@pytest.mark.parametrize("streams", [1, 3])
def test_more_text_for_any_number_of_turns_takes_four_statements(user, machine, streams):
    agents = [user.spawn(f"/any/{number}", "Go", machine=machine.name) for number in range(streams)]
    sender = Machine.objects.get(name=machine.name)
    reports = []
    for _ in agents:
        work = machine.poll().json()
        machine.post(work, "text", "One", seq=1)
        more = Event(work_id=work["workId"], type="text", content=" more\0", seq=2)
        reports.append(Report(sender, work["workId"], [more]))

    with transaction.atomic(), CaptureQueriesContext(connection) as statements:
        append(reports)

    assert [statement["sql"].split()[0] for statement in statements] == ["SELECT", "UPDATE", "UPDATE", "UPDATE"]
    for agent, report in zip(agents, reports, strict=True):
        assert (report.events, user.texts(agent)) == ([], ["One more\ufffd"])
