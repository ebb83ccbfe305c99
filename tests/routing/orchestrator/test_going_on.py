"""“Stop everything”, “continue”, “go on” and answers to agents, typed."""

from agents.actions.holds import CARRY_ON
from tests.support.client import prompts, script
from tests.support.stand_ins.model import Step
from tests.support.waiting import until


def test_stop_everything_holds_the_queues_and_continue_sets_all_going(user, socket, stack):
    queued, alone = stack.project(), stack.project()
    agents = [user.spawn(project, "Work slowly") for project in (queued, alone)]
    until(lambda: prompts(queued) and prompts(alone))
    user.tool("steer_agent", agent=agents[0], text="Second")

    said = socket.say("Stop everything")["text"]

    assert said == "Stopped Atlas and Juno. Queues are on hold until you say continue."
    assert user.wait(agents[0])["held"] and prompts(queued) == ["Work slowly"]

    assert socket.say("continue")["text"] == "Atlas continues. Juno continues."
    for agent in agents:
        user.wait(agent)
    assert prompts(queued)[1:] == [CARRY_ON, "Second"] and prompts(alone)[1:] == [CARRY_ON]


def test_words_for_an_agent_on_hold_go_ahead_of_its_queue_and_say_so(user, socket, project):
    agent = user.spawn(project, "Migrate slowly")
    until(lambda: prompts(project))
    user.tool("steer_agent", agent=agent, text="Deploy it")
    socket.say("Stop everything")

    said = socket.say("Tell Atlas that the migration is broken")["text"]

    assert said == "Sent to Atlas, ahead of its queue of 1 message, which is no longer on hold."
    user.wait(agent)
    assert "is broken" in prompts(project)[1] and prompts(project)[2:] == ["Deploy it"]


def test_a_bare_stop_ends_a_background_job_after_a_yes(user, socket, project):
    user.wait(agent := user.spawn(project, script(["job", "built"])))

    assert socket.say("stop")["text"].startswith("Stop what Atlas runs") and user.summary(agent)["background"]
    assert socket.say("yes")["text"].startswith("Stopped Atlas's")

    user.await_summary(agent, background=0)


def test_go_on_reads_the_rest_of_a_reply_once(user, socket, project):
    user.wait(user.spawn(project, script(["say", "I read a file. ", 60], ["say", "That is all."])))
    assert socket.say("What did Atlas say?")["text"].endswith("Say “go on” for the rest.")

    assert socket.say("go on")["text"].endswith("I read a file. That is all.")

    assert "I read a file" not in socket.say("go on")["text"]


def test_requests_are_never_missed_and_a_yes_beside_a_question_settles_neither(user, socket, project):
    waiting = [user.spawn(project, script(["ask", command])) for command in ("make", "pytest")]
    for agent in waiting:
        user.request_of(agent)
    user.wait(asking := user.spawn(project, script(["say", "Shall I commit it?"])))
    socket.say("What did I miss?")

    again = socket.say("What did I miss?")["text"]

    assert all(words in again for words in ("`make`", "`pytest`", "Felix asks: Shall I commit it?"))
    assert "begin with “tell Felix”" in socket.say("yes")["text"]
    assert [user.state(agent) for agent in waiting] == ["waiting"] * 2 and len(user.rows(asking, "user")) == 1
    assert socket.say("tell Felix yes")["text"] == "Sent to Felix."


def test_the_model_is_told_who_asks_and_what_runs_in_the_background(user, socket, project, model):
    user.wait(user.spawn(project, script(["job", "built"], ["say", "Shall I commit it?"])))
    model.on("weather", Step("Fine."))

    socket.say("Write a haiku about the weather")

    assert all(words in str(model.requests[-1]) for words in ("asks the user", "background jobs"))
