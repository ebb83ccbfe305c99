"""The sign-in link in the terminal, with a QR code if a phone can reach us."""

import io

import segno
from django.contrib.auth.models import User

from voicedev.auth import accounts
from voicedev.server.instance import Addresses


def pairing_code(user: User, addresses: Addresses) -> str:
    if not addresses.phone:
        return ""
    link = accounts.new_link(user, addresses.phone)
    drawing = io.StringIO()
    segno.make(link, error="l").terminal(drawing, compact=True, border=2)
    text = f"To pair a phone, scan this. It works once.\n{drawing.getvalue()}"
    if not link.startswith("https:"):
        text += "A phone gives its microphone only to HTTPS. Start with --https.\n"
    return text
