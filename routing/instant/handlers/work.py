from routing.instant.command import MOST_CHOICES, Command
from routing.instant.files import WORDS
from routing.instant.matching.sentences import Match
from routing.instant.shell import explicit_command
from routing.instant.slots.names import key
from routing.instant.slots.projects import find_project
from routing.questions import Choice

MOST_AGENTS = 5


def start(match: Match) -> Command | None:
    task = match.get("text")
    provider = match.get("provider")
    count = match.get("number", 1)
    if task and (provider == "shell" or _says_nothing(match) or match.free_words[0] in WORDS["not_a_task"]):
        return None
    projects = list(dict.fromkeys(match.all("project")))
    if len(projects) > 1 and count == len(projects):
        count = 1
    # What several agents in one folder should each do with one task takes judgement.
    if not 1 <= count <= MOST_AGENTS or (count > 1 and (task or len(projects) > 1)):
        return None
    if not projects:
        named = find_project(task, match.scene.projects) if task else None
        project = named or match.scene.last_project
        if not project:
            return _which_project(match)
        projects = [project]
    fresh = True if match.get("fresh") or count > 1 else None
    role = match.get("role") or match.get("person")
    shared = {"task": task, "provider": provider, "role": role, "fresh": fresh, "base": match.get("branch")}
    return match.call("spawn_agent", *({"directory": project, **shared} for project in projects * count))


def issue(match: Match) -> Command:
    # A name that we do not know goes to the machine, which looks for it again.
    projects = match.all("project") or match.all("topic") or list(filter(None, [match.scene.last_project]))
    if len(projects) != 1:
        return _which_project(match)
    role = match.get("role") or match.get("person")
    arguments = {"directory": projects[0], "issue": match.get("number"), "provider": match.get("provider")}
    return match.call("spawn_agent", arguments | {"role": role})


def run(match: Match) -> Command | None:
    command = explicit_command(match.get("text"))
    if not command:
        return None
    project = match.get("project", match.scene.last_project)
    if not project:
        return _which_project(match)
    return match.call("spawn_agent", {"directory": project, "task": command, "provider": "shell"})


def tell(match: Match) -> Command | None:
    agents = match.all("agent")
    if not agents and match.get("everyone"):
        agents = list(match.scene.agents)
    if not agents or _says_nothing(match) or match.free_words[0] in WORDS["not_a_message"]:
        return None
    text = match.get("text")
    # "Ask Claude to fix the feed in blog" is not for the Claude that works in shop.
    project = find_project(text, match.scene.projects)
    if project and project != agents[0].project and key(agents[0].provider) in _addressed(match):
        return None
    return match.call("steer_agent", *({"agent": agent.id, "text": text} for agent in dict.fromkeys(agents)))


def _addressed(match: Match) -> str:
    return "".join(match.said.words[: -len(match.free_words)])


def _says_nothing(match: Match) -> bool:
    return WORDS["unfinished"].issuperset(match.free_words)


def _which_project(match: Match) -> Command:
    projects = match.scene.projects[:MOST_CHOICES]
    choices = tuple(Choice(project, f"In {project}, {match.said.text.strip()}") for project in projects)
    return match.answer("Which project?", choices)
