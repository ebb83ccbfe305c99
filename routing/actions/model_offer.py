"""Offering to let a coding agent be the orchestrator's model."""

from django.contrib.auth.models import User

from agents.access import default_machine
from chat.models import Preferences
from chat.rendering.markdown import TALK_THROUGH
from routing.llm.model import Model
from routing.models import ModelOffer


def offer_once(user: User) -> str:
    """Empty unless the user has no model, has a coding agent, and was never told this before."""
    if Model.of(Preferences.of(user)):
        return ""
    offers = default_machine(user).offers
    if not offers.coding_agents:
        return ""
    _, is_first = ModelOffer.objects.get_or_create(owner=user)
    if not is_first:
        return ""
    label = offers.coding_agents[0].label
    return f"I'd understand more with {label} as my model, which is one tap in [Settings]({TALK_THROUGH})."
