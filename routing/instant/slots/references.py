"""Which agent some words refer to: by name, provider, project or "it"."""

from collections.abc import Iterator

from routing.instant.command import KnownAgent, Scene
from routing.instant.matching.words import Utterance
from routing.instant.slots.names import index
from routing.instant.slots.projects import project_at

Found = Iterator[tuple[int, tuple[KnownAgent, ...]]]

_NOUNS = ("agent", "one", "session")


def by_name(said: Utterance, at: int, scene: Scene, *, near: bool = False) -> Found:
    names = index(tuple(agent.name for agent in scene.agents))
    start = at + 1 if said.word(at) == "agent" else at
    find = names.near if near else names.exact
    for end, found in find(said, start):
        yield end, tuple(agent for agent in scene.agents if agent.name in found)


def certain(said: Utterance, at: int, scene: Scene) -> Found:
    """A reference that needs no guess at the spelling."""
    yield from by_name(said, at, scene)
    yield from described(said, at, scene, near=False)
    yield from _pronoun(said, at, scene)


def likely(said: Utterance, at: int, scene: Scene) -> Found:
    """Also a name that only sounds right, or a project's name by itself."""
    sure = list(certain(said, at, scene))
    if sure:
        yield from sure
        return
    projects = index(tuple(agent.project for agent in scene.agents)).exact(said, at)
    for end, found in projects:
        yield end, tuple(agent for agent in scene.agents if agent.project in found)
    if not projects:
        yield from by_name(said, at, scene, near=True)
        yield from described(said, at, scene, near=True)


def _pronoun(said: Utterance, at: int, scene: Scene) -> Found:
    agents = tuple(agent for agent in scene.agents if agent.id == scene.focus) or tuple(scene.agents)
    if agents and said.word(at) == "it":
        yield at + 1, agents
    elif agents and said.word(at) in ("the", "this", "that", "my") and said.word(at + 1) == "agent":
        yield at + 2, agents


def described(said: Utterance, at: int, scene: Scene, *, near: bool) -> Found:
    """Reads "Claude", "the Codex agent", "the shop agent" and "the agent in shop"."""
    article = said.word(at) in ("the", "my")
    start = at + 1 if article else at
    heads: list[tuple[int, list[KnownAgent]]] = []
    providers = index(tuple(agent.provider for agent in scene.agents))
    find_provider = providers.near if near else providers.exact
    for end, found in find_provider(said, start):
        agents = [agent for agent in scene.agents if agent.provider in found]
        if said.word(end) in _NOUNS:
            heads.append((end + 1, agents))
        elif not article and "shell" not in found:
            heads.append((end, agents))
    projects = index(tuple(agent.project for agent in scene.agents))
    for end, found in projects.exact(said, at) or projects.exact(said, start):
        if said.word(end) == "agent":
            heads.append((end + 1, [agent for agent in scene.agents if agent.project in found]))
    for end, agents in heads:
        yield end, tuple(agents)
    if said.word(start) in ("agent", "one"):
        heads.append((start + 1, list(scene.agents)))
    for end, agents in heads:
        if said.word(end) in ("in", "on"):
            yield from _in_project(said, end + 1, agents, near=near)


def _in_project(said: Utterance, at: int, agents: list[KnownAgent], *, near: bool) -> Found:
    projects = tuple(agent.project for agent in agents)
    if near or any(index(projects).exact(said, start) for start in (at, at + 1)):
        for end, found in project_at(said, at, projects):
            there = tuple(agent for agent in agents if agent.project in found)
            if there:
                yield end, there
