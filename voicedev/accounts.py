"""The owner, and the tokens and links that sign a user in."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from voicedev.models import Token

LINK_LIFE = timedelta(hours=1)


@transaction.atomic
def owner() -> User:
    return User.objects.filter(is_superuser=True).order_by("pk").first() or User.objects.create_superuser("owner")


@transaction.atomic
def user_named(name: str) -> User:
    first = owner()
    return (User.objects.filter(username=name).first() or User.objects.create_user(name)) if name else first


def new_token(user: User, purpose: str = Token.Purpose.API) -> str:
    secret = f"vd_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, purpose=purpose, digest=_digest(secret))
    return secret


def new_link(user: User, address: str) -> str:
    return f"{address}/sign-in?key={new_token(user, Token.Purpose.LINK)}"


def bearer(authorization: str, purposes: tuple[str, ...] = (Token.Purpose.API,)) -> User | None:
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    return User.objects.filter(
        is_active=True, tokens__purpose__in=purposes, tokens__digest=_digest(secret.strip())
    ).first()


def redeem(key: str) -> User | None:
    fresh = Token.objects.filter(purpose=Token.Purpose.LINK, created_at__gt=timezone.now() - LINK_LIFE)
    link = fresh.filter(digest=_digest(key), user__is_active=True).select_related("user").first()
    # Of two requests that race, only one deletes the row.
    return link.user if link and Token.objects.filter(pk=link.pk).delete()[0] else None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
