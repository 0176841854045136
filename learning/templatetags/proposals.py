import re

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from learning.kinds import KINDS
from learning.kinds.base import Kind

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
