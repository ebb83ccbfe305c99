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
    ended = Exchange.objects.filter(conversation__owner=user, created_at__gt=since).exclude(state__in=Exchange.OPEN)
    rows = list(ended.order_by("-created_at")[:MOST])
    latencies = {
        label: [r.latency_ms for r in rows if r.tier == tier and r.latency_ms is not None]
        for tier, label in TIERS.items()
    }
    stages = {label: [row.stages[name] for row in rows if name in row.stages] for name, label in STAGES.items()}
    shares = {
        "Handled without a model": sum(not row.used_model for row in rows),
        "Errors": sum(row.state == Exchange.State.FAILED for row in rows),
        "Corrected by you": sum(row.corrected for row in rows),
    }
    return {
        "count": len(rows),
        "charts": {
            "Time to the first word, by tier": _timings(latencies),
            "Share of messages": [
                _share(label, n / len(rows), f"{n} of {len(rows)}") for label, n in shares.items() if rows
            ],
            "Time that agents spent working": _utilisation(user, since),
            "Stages of a spoken turn": _timings(stages),
        },
        "corrections": ended.filter(corrected=True).select_related("message").order_by("-created_at")[:20],
    }


def _timings(groups: dict[str, list[int]]) -> list[Bar]:
    bars = []
    for label, values in groups.items():
        if values:
            middle, slow = round(median(values)), sorted(values)[int(len(values) * 0.95)]
            bars.append(Bar(label, middle, f"median {duration(middle)} · 95% {duration(slow)} · {len(values)}×"))
    for bar in bars:
        bar.percent = round(100 * bar.value / (max(other.value for other in bars) or 1))
    return bars


def _share(label: str, share: float, detail: str) -> Bar:
    return Bar(label, share, f"{share:.0%} · {detail}", round(100 * share))


def _utilisation(user: User, since: datetime) -> list[Bar]:
    """Of the time from an agent's start until now, or for a closed one until its last turn."""
    now = timezone.now()
    spans: dict[Agent, list[tuple[datetime, datetime]]] = defaultdict(list)
    for turn in (
        Turn.objects.filter(agent__owner=user, agent__hidden=False, started_at__gt=since)
        .select_related("agent")
        .order_by("-started_at")[:MOST]
    ):
        assert turn.started_at
        spans[turn.agent].append((turn.started_at, turn.ended_at or now))
    bars = []
    for agent, turns in list(spans.items())[:12]:
        worked = sum((end - start for start, end in turns), timedelta())
        lifetime = (turns[0][1] if agent.closed else now) - max(agent.created_at, since)
        share = min(1, worked / max(lifetime, timedelta(seconds=1)))
        bars.append(_share(f"{agent.name} in {agent.project}", share, duration(round(worked.total_seconds() * 1000))))
    return bars
