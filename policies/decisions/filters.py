from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field

from policies.decisions.models import Hold
from policies.engine.rules import RESULTS
from zones.filters import ZoneFilterSet


class DecisionFilter(ZoneFilterSet):
    outcome = django_filters.ChoiceFilter(choices=[(result, result.capitalize()) for result in RESULTS])
    answered = extend_schema_field(bool)(
        django_filters.ChoiceFilter(
            choices=[(word, word) for word in ("true", "false", "True", "False", "1", "0")], method="has_answer"
        )
    )
    held = django_filters.BooleanFilter(method="is_waiting", label="Only the holds that wait for a reviewer.")
    agent = django_filters.CharFilter()
    session = django_filters.CharFilter()

    def has_answer(self, rows: QuerySet[Any], name: str, word: str) -> QuerySet[Any]:
        return rows.filter(answer__isnull=word.lower() in ("false", "0"))

    def is_waiting(self, rows: QuerySet[Any], name: str, held: bool) -> QuerySet[Any]:
        waiting = Hold.objects.visible_to(self.request.user).waiting().values("pk")
        return rows.filter(pk__in=waiting) if held else rows.exclude(pk__in=waiting)
