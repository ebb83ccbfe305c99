"""The figures on the Insights page."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from agents.models import Agent, Turn
from chat.templatetags.chat import duration
from routing.models import Exchange

PERIOD = timedelta(days=7)
MOST = 5000
MOST_AGENTS = 12
MOST_CORRECTIONS = 20
TIERS = {1: "1 Reply", 2: "2 Direct tool", 3: "3 Delegate", 4: "4 Manage"}
STAGES = {
    "endOfTurn": "Finding the end of the turn",
    "transcription": "of which transcription",
    "reply": "Reply",
    "synthesis": "Synthesis",
    "total": "End of speech to first audio",
}


@dataclass
class Bar:
    label: str
    value: float
    caption: str
    percent: int = 0


def insights_for(user: User) -> dict[str, Any]:
    since = timezone.now() - PERIOD
    recent = Exchange.objects.filter(conversation__owner=user, created_at__gt=since)
    ended = recent.exclude(state__in=Exchange.OPEN).order_by("-created_at")
    rows = list(ended[:MOST])
    return {
        "count": len(rows),
        "charts": {
            "Time to the first word, by tier": _latencies(rows),
            "Share of messages": _shares(rows),
            "Time that agents spent working": _utilisation(user, since),
            "Stages of a spoken turn": _stages(rows),
        },
        "corrections": ended.filter(corrected=True).select_related("message")[:MOST_CORRECTIONS],
    }


def _latencies(rows: list[Exchange]) -> list[Bar]:
    groups = {
        label: [row.latency_ms for row in rows if row.tier == tier and row.latency_ms is not None]
        for tier, label in TIERS.items()
    }
    return _timings(groups)


def _stages(rows: list[Exchange]) -> list[Bar]:
    groups = {}
    for name, label in STAGES.items():
        groups[label] = [row.stages[name] for row in rows if name in row.stages]
    return _timings(groups)


def _timings(groups: dict[str, list[int]]) -> list[Bar]:
    bars = [_timing(label, values) for label, values in groups.items() if values]
    longest = max((bar.value for bar in bars), default=0)
    for bar in bars:
        bar.percent = round(100 * bar.value / (longest or 1))
    return bars


def _timing(label: str, values: list[int]) -> Bar:
    middle = round(median(values))
    slow = sorted(values)[int(len(values) * 0.95)]
    return Bar(label, middle, f"median {duration(middle)} · 95% {duration(slow)} · {len(values)}×")


def _shares(rows: list[Exchange]) -> list[Bar]:
    total = len(rows)
    if not total:
        return []
    counts = {
        "Handled without a model": sum(not row.used_model for row in rows),
        "Errors": sum(row.state == Exchange.State.FAILED for row in rows),
        "Corrected by you": sum(row.corrected for row in rows),
    }
    return [_share(label, count / total, f"{count} of {total}") for label, count in counts.items()]


def _share(label: str, share: float, detail: str) -> Bar:
    return Bar(label, share, f"{share:.0%} · {detail}", round(100 * share))


def _utilisation(user: User, since: datetime) -> list[Bar]:
    """Of the time from an agent's start until now, or for a closed one until its last turn."""
    now = timezone.now()
    turns = Turn.objects.filter(agent__owner=user, agent__hidden=False, started_at__gt=since)
    spans_by_agent: dict[Agent, list[tuple[datetime, datetime]]] = defaultdict(list)
    for turn in turns.select_related("agent").order_by("-started_at")[:MOST]:
        assert turn.started_at
        spans_by_agent[turn.agent].append((turn.started_at, turn.ended_at or now))
    bars = []
    for agent, spans in list(spans_by_agent.items())[:MOST_AGENTS]:
        worked = sum((end - start for start, end in spans), timedelta())
        _, last_end = spans[0]
        until = last_end if agent.closed else now
        lifetime = until - max(agent.created_at, since)
        share = min(1, worked / max(lifetime, timedelta(seconds=1)))
        worked_ms = round(worked.total_seconds() * 1000)
        bars.append(_share(f"{agent.name} in {agent.project}", share, duration(worked_ms)))
    return bars
