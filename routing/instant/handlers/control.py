from routing.instant.command import Choice, Command
from routing.instant.sentences import Match
from routing.instant.words import listed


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
