import re
from collections.abc import Iterable
from uuid import UUID

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from learning.kinds import KINDS
from learning.kinds.base import Kind
from learning.models import Proposal
from zones.models import AuditEntry, User

register = template.Library()

# The part of a title that came from an agent.
OBSERVED = re.compile(r"(Add )(.+)( to \S+ in .+)|(Keep )“(.+)”( as an example .+)", re.DOTALL)


@register.filter
def kind(name: str) -> Kind:
    return KINDS[name]


@register.filter
def sentence(title: str) -> SafeString:
    """Sets an observed value or command apart from the product's own words."""
    if found := OBSERVED.fullmatch(title):
        return format_html('{}<code class="chip">{}</code>{}', *filter(None, found.groups()))
    return escape(title)


@register.simple_tag
def proposals_behind(entries: Iterable[AuditEntry], user: User) -> set[UUID]:
    """Those that the user can open. An entry outlives its proposal, which may also belong to a zone above it."""
    named = Proposal.objects.visible_to(user).filter(pk__in={entry.proposal for entry in entries})
    return set(named.values_list("pk", flat=True))
