"""Ties each django-simple-history row to the audit entry of the write that made it."""

from contextvars import ContextVar
from typing import Any

from django.db import models
from simple_history.models import HistoricalRecords

current_entry: ContextVar[int | None] = ContextVar("current_entry", default=None)
current_user: ContextVar[Any] = ContextVar("current_user", default=None)


def current_entry_id() -> int | None:
    return current_entry.get()


class Audited(models.Model):
    audit_entry = models.ForeignKey(
        "zones.AuditEntry", models.CASCADE, null=True, default=current_entry_id, related_name="+"
    )

    class Meta:
        abstract = True


def history(*excluded: str) -> Any:
    return HistoricalRecords(bases=[Audited], excluded_fields=list(excluded), get_user=lambda **_: current_user.get())
