"""Where work goes: to the agent addressed, else to one in the project named, else to the one in focus."""

from dataclasses import replace

from agents.models import Agent
from routing.context import Situation
from routing.instant import classifier, find_project
from routing.instant.command import MOST_CHOICES
from routing.meaning import asking
from routing.meaning.addressing import Address, address_of
from routing.meaning.mentions import Kind
from routing.meaning.mood import wavers
from routing.meaning.places import ARTICLES, Place, project_in, unknown_project_in
from routing.meaning.reading import UNKNOWN_AGENT, UNKNOWN_PROJECT, WORK, Reading, calling
from routing.meaning.sentence import Sentence
from routing.meaning.targets import Nobody, Target, targets_of
from routing.meaning.words import FILLERS, skip
from routing.questions import Choice, ProjectQuestion

NEEDED_KINDS = {"file_system": "edit", "shell": "execute", "web": "fetch"}
CONDITIONS = frozenset({"when", "whenever", "once", "after", "if", "until", "unless", "before"})


def deliveries(sentence: Sentence, situation: Situation) -> list[Reading]:
    """Several are alternatives, the likeliest first."""
    address = address_of(sentence)
    if address:
        return _addressed(sentence, address, situation)
    place = project_in(sentence)
    unknown = None if place else unknown_project_in(sentence)
    if unknown:
        return [_in_an_unknown_project(unknown, sentence, situation)]
    if place and place.is_sure:
        return [in_project(place.name, sentence, situation)]
    usual = to_the_focus(sentence, situation)
    others = [in_project(place.name, sentence, situation)] if place else _by_topic(sentence)
    spoken_of = [mention for mention in sentence.of_kind(Kind.NAME, Kind.DESCRIPTION) if mention.is_sure]
    others += [_sent(Target(mention.agents[:1]), sentence.text, WORK) for mention in spoken_of if mention.agents]
    return [*[other for other in others if other.calls != usual.calls][:2], usual]


def to_the_focus(sentence: Sentence, situation: Situation) -> Reading:
    focus = next((agent for agent in situation.agents if str(agent.id) == sentence.scene.focus), None)
    return _in_folder(focus.directory if focus else situation.last_folder, sentence, situation)


def in_project(name: str, sentence: Sentence, situation: Situation) -> Reading:
    return _in_folder(situation.projects[name], sentence, situation)


def no_such_project(name: str, choices: list[Reading], sentence: Sentence) -> Reading:
    return asking.without_a_guess(UNKNOWN_PROJECT, f"There is no project called {name}.", choices, sentence.scene)


def which_project(text: str, projects: list[str]) -> Reading:
    if not projects:
        answer = "That needs an agent, and I found no project for one. Choose a folder with New Agent."
        return Reading(WORK, answer=answer, label="send it to an agent")
    choices = [Choice(name, f"In {name}, {text}") for name in projects[:MOST_CHOICES]]
    question = ProjectQuestion(choices=choices, task=text).as_json()
    return Reading(WORK, answer="Which project?", question=question, label="send it to an agent")


def _addressed(sentence: Sentence, address: Address, situation: Situation) -> list[Reading]:
    scene = sentence.scene
    if not address.mentions:
        focus = tuple(agent for agent in scene.agents if agent.id == scene.focus)
        message = Sentence(address.message, scene)
        return [_sent(Target(focus), address.message) if focus else to_the_focus(message, situation)]
    first = address.mentions[0]
    project = find_project(address.message, scene.projects)
    is_elsewhere = project and all(agent.project != project for agent in first.agents)
    if first.kind == Kind.PROVIDER and (is_elsewhere or not first.agents) and (project or scene.last_project):
        arguments = {"directory": project or scene.last_project, "task": address.message, "provider": first.name}
        return [calling("start", "spawn_agent", arguments, is_sure=bool(project))]
    try:
        targets = targets_of(address.mentions, sentence)
    except Nobody as nobody:
        choices = [_sent(Target((agent,)), address.message) for agent in scene.agents]
        return [asking.without_a_guess(UNKNOWN_AGENT, nobody.problem, choices, scene)]
    is_sure = address.is_sure and not (_waits_for_another(sentence, address) or wavers(sentence))
    return [_sent(replace(target, is_sure=target.is_sure and is_sure), address.message) for target in targets]


def _waits_for_another(sentence: Sentence, address: Address) -> bool:
    """As in "when Atlas is done, tell Juno to deploy", which sending it now would not honour."""
    others = [mention for mention in sentence.of_kind(Kind.NAME, Kind.DESCRIPTION) if mention not in address.mentions]
    return any(sentence.said.word(other.start - 1) in CONDITIONS for other in others)


def _sent(target: Target, text: str, intent: str = "tell") -> Reading:
    return calling(intent, "steer_agent", *(one | {"text": text} for one in target.each), is_sure=target.is_sure)


def _by_topic(sentence: Sentence) -> list[Reading]:
    """One word in common with an agent's task says little, unless the sentence is about it: "the login needs…"."""
    subject = skip(sentence.said, 0, FILLERS | ARTICLES)
    topics = [one for one in sentence.of_kind(Kind.TOPIC) if one.end - one.start > 1 or one.start == subject]
    agents = [agent for mention in topics for agent in mention.agents]
    if any(agent.id == sentence.scene.focus for agent in agents):
        return []
    return [_sent(Target((agent,)), sentence.text, WORK) for agent in dict.fromkeys(agents)]


def _in_an_unknown_project(place: Place, sentence: Sentence, situation: Situation) -> Reading:
    usual = to_the_focus(sentence, situation)
    if place.is_sure:
        return no_such_project(place.name, [usual], sentence)
    question = asking.question_back([usual], sentence.scene)
    return replace(question, intent=UNKNOWN_PROJECT, answer=f"I know no project {place.name}. {question.answer}")


def _in_folder(folder: str, sentence: Sentence, situation: Situation) -> Reading:
    text = sentence.text
    needs = classifier.needed_capabilities(text)
    kinds = [kind for need, kind in NEEDED_KINDS.items() if need in needs]
    able = [role.name for role in situation.roles if all(role.rule_for(kind) != "deny" for kind in kinds)]
    there = [agent for agent in situation.agents if agent.directory == folder and agent.role_id in able]
    agent = _worker([agent for agent in there if agent.provider != "shell" and not agent.read_only], sentence)
    if agent:
        return calling(WORK, "steer_agent", {"agent": str(agent.id), "text": text})
    if not folder and situation.provider != "shell":
        return which_project(text, list(situation.projects))
    topic = classifier.by_keywords(text, situation.keywords)
    role = topic.category if topic.confidence == "high" and topic.category in able and kinds else ""
    return calling(WORK, "spawn_agent", {"directory": folder or "~", "task": text, "role": role})


def _worker(there: list[Agent], sentence: Sentence) -> Agent | None:
    focus = next((agent for agent in there if str(agent.id) == sentence.scene.focus), None)
    if focus:
        return focus
    # One that does not ask gets only what the user addresses to it.
    asking_first = [agent for agent in there if agent.asks]
    on_the_topic = {agent.id for mention in sentence.of_kind(Kind.TOPIC) for agent in mention.agents}
    fitting = [agent for agent in asking_first if str(agent.id) in on_the_topic]
    free = [agent for agent in asking_first if not agent.busy]
    only = asking_first if len(asking_first) == 1 else []
    return max(fitting or free or only, key=lambda agent: agent.addressed_at, default=None)
