"""Issuing, finding and revoking tokens and sign-in links."""

import hashlib
import secrets
from datetime import timedelta
from typing import cast

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from zones.audit.recording import record
from zones.members import authorize_over, own_zone
from zones.models import Token, User, Zone
from zones.roles import Role
from zones.writing import Actor, authorize

LINK_LIFETIME = timedelta(days=3)


def mint(by: Actor, zone: Zone, token: Token) -> str:
    """Saves an authorized token and returns its secret, which is never seen again."""
    secret = f"ol{token.kind[0]}_{secrets.token_urlsafe(32)}"
    token.organization_id, token.digest = zone.organization_id, _digest(secret)
    token.save()
    record(by, "token.issue", zone, token)
    return secret


def find_token(secret: str) -> Token | None:
    """One indexed look-up, which also brings all that deciding needs."""
    tokens = Token.objects.usable().select_related("organization", "user", "agent")
    token = next(iter(tokens.filter(digest=_digest(secret))), None)
    return None if token and token.user and not token.user.is_active else token


@transaction.atomic
def issue_user_token(by: Actor, member: User) -> str:
    return mint(by, _authorize_for(by, member), Token(kind=Token.Kind.USER, user=member))


@transaction.atomic
def issue_sign_in_link(by: Actor, member: User) -> str:
    """Returns the path of a link that works once. It replaces the member's earlier links."""
    zone = authorize_over(by, member)
    now = timezone.now()
    member.tokens.usable().filter(kind=Token.Kind.LINK).update(revoked_at=now)
    secret = mint(by, zone, Token(kind=Token.Kind.LINK, user=member, expires_at=now + LINK_LIFETIME))
    return reverse("sign-in-link", args=[secret])


def find_sign_in_link(secret: str) -> Token | None:
    token = find_token(secret)
    return token if token and token.kind == Token.Kind.LINK else None


def redeem_sign_in_link(secret: str) -> User | None:
    if not (token := find_sign_in_link(secret)):
        return None
    claimed = Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())
    return token.user if claimed else None


@transaction.atomic
def revoke_token(by: Actor, token: Token) -> None:
    if token.user:
        zone = _authorize_for(by, token.user)
    else:
        zone = token.agent.zone if token.agent else cast(Zone, token.zone)
        authorize(by, Role.ADMIN, zone)
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record(by, "token.revoke", zone, token)


def _authorize_for(by: Actor, member: User) -> Zone:
    """Members look after their own tokens."""
    return own_zone(member) if by == member else authorize_over(by, member)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
