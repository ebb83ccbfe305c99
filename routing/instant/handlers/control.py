from dataclasses import replace

from routing.instant.command import Choice, Command
from routing.instant.files import WORDS
from routing.instant.matching.sentences import Match
from routing.instant.matching.words import listed


def stop(match: Match) -> Command:
    agents = match.all("agent")
    if not agents:
        agents = [agent for agent in match.scene.agents if agent.is_busy]
        if match.get("everyone"):
            # An offline agent's work is only waiting for its machine, and would go on when that wakes.
            agents += [agent for agent in match.scene.agents if agent.state == "offline"]
        else:
            agents = [agent for agent in agents if agent.id == match.scene.focus] or agents
            if len(agents) > 1:
                choices = tuple(Choice(agent.name, f"Stop {agent.name}") for agent in agents)
                return match.answer(f"Stop {listed([agent.name for agent in agents], 'or')}?", choices)
    if not agents:
        return match.answer("Nothing is running.")
    return match.call("stop_agent", *({"agent": agent.id} for agent in dict.fromkeys(agents)))


def close(match: Match) -> Command:
    agents = match.all("agent") or match.scene.agents
    if not agents:
        return match.answer("No agent is open.")
    return match.call("close_agent", *({"agent": agent.id} for agent in dict.fromkeys(agents)))


def open_page(match: Match) -> Command:
    page, agent = match.get("page") or match.get("back") or match.get("view", "agent"), match.get("agent")
    in_focus = match.scene.focus if page == "changes" else None
    return match.call("open_page", {"page": page, "agent": agent.id if agent else in_focus})


def consent(match: Match) -> Command | None:
    # "Yes?" and "Approve Atlas?" ask; they do not agree.
    if "?" in match.said.text:
        return None
    return match.call("answer", *({"agent": agent.id} for agent in match.all("agent")))


def always(match: Match) -> Command | None:
    agent, named = match.get("agent"), match.get("text")
    # With no request just heard, "always allow CORS in development" is a task.
    if "?" in match.said.text or (named and not match.scene.asker):
        return None
    for_agent = bool(agent or match.get("reach") == "agent")
    return match.call(
        "answer", {"agent": agent and agent.id, "for_agent": for_agent, "wide": bool(named or match.get("alike"))}
    )


def to_a_request(match: Match) -> Command | None:
    if not match.scene.asker:
        return None
    intent = match.get("answer")
    command = always(match) if intent == "always" else consent(match)
    return command and replace(command, intent=intent)


def reject(match: Match) -> Command | None:
    if match.free and WORDS["unfinished"].issuperset(match.free_words):
        return None
    return match.call("answer", *({"agent": agent.id, "reason": match.get("text")} for agent in match.all("agent")))


def mixed_answer(match: Match) -> Command | None:
    """An answer with a condition or a second order. Passed on, it would queue behind the request that it is about."""
    is_a_verdict = not {"approve", "allow", "reject", "deny"}.isdisjoint(match.said.words[: -len(match.free_words)])
    someone_waits = any(agent.state == "waiting" for agent in match.scene.agents)
    return match.call("answer") if match.scene.asker or (is_a_verdict and someone_waits) else None


def no_because(match: Match) -> Command | None:
    asker, agent = match.scene.asker, match.get("agent")
    if not asker or (agent and agent.id != asker) or not match.free_words[1:]:
        return None
    return match.call("answer", {"reason": match.get("text")})
