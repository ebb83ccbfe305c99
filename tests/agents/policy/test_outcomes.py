import pytest

from agents.policy.outcomes import outcome_of


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Fixed the login bug.", "done"),
        ("", "done"),
        ("I couldn’t fix the flaky test. It depends on a service that is down.", "failed"),
        ("Tried three things.\n\nI was unable to get the build working, so I reverted my changes.", "failed"),
        ("I'm stuck: the API key is missing.", "failed"),
        ("I could not finish it: the password is missing, so I was unable to connect.", "failed"),
        ("I was unable to connect to the database, so the migration did not run.", "failed"),
        ("I can't complete this without the schema. Where is it?", "asked"),
        ("Done. I couldn't run the tests here.", "done"),
        ("I couldn't get the old parser to work, so I wrote a new one.", "done"),
        ("Done.\n\nI couldn't fix it at the source.\n\nThe wrapper handles it now.", "done"),
    ],
)
def test_a_reply_is_a_result_a_question_or_a_surrender(reply, outcome):
    assert outcome_of(reply) == outcome


def test_the_outcome_is_in_the_tools_the_status_the_strip_and_the_news(user, project, socket):
    agent = user.spawn(project)
    assert user.wait(agent)["outcome"] is None
    for reply, outcome, shown, told in [
        ("Done.", "done", ">done<", "finished:"),
        ("Shall I push it?", "asked", ">asks you<", "asks:"),
        ("I give up.", "failed", ">gave up<", "could not finish:"),
    ]:
        summary = user.ask(agent, f'[["say", "{reply}"]]')

        assert (summary["state"], summary["outcome"]) == ("idle", outcome)
        assert socket.await_frame("agent_status", state="idle", outcome=outcome, background=0, held=False)
        assert shown in user.http.get("/agents/strip").text and told in user.texts(kind="notice")[-1]
