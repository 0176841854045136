"""Deletes the record past its retention, in short transactions so that deciding goes on."""

from collections.abc import Collection
from datetime import datetime
from uuid import uuid4

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet

from policies.decisions.models import Action, ActionValue, Answer, Decision, Ruleset
from policies.decisions.recording import value_hash
from policies.decisions.window import chunks
from policies.engine.triggers import keys_of
from zones.models import Organization, Zone
from zones.writing import lock

BATCH = 500


def purge_decisions(organization_id: int, before: datetime, keep: Collection[int] = ()) -> int:
    """Deletes the decisions made before a time, except those answered since and those in `keep`."""
    old = Decision.objects.filter(organization=organization_id, at__lt=before).exclude(answer__at__gte=before)
    purged = 0
    for batch in chunks((pk for pk in old.values_list("pk", flat=True) if pk not in keep), BATCH):
        with transaction.atomic():
            lock(organization_id)
            doomed = dict(old.filter(pk__in=batch).values_list("pk", "action"))
            Decision.objects.filter(pk__in=doomed).only("pk").delete()
            Answer.history.filter(decision_id__in=doomed).delete()
        purged += len(doomed)
        _purge_actions(organization_id, Action.objects.filter(pk__in=set(doomed.values())))
    if purged:
        _purge_rulesets(organization_id, before)
    return purged


def _purge_actions(organization_id: int, actions: QuerySet[Action]) -> None:
    unused = actions.filter(~Exists(Decision.objects.filter(action=OuterRef("pk"))))
    try:
        with transaction.atomic():
            effects = dict(unused.values_list("pk", "effects"))
            for action_id, found in effects.items():
                hashes = [value_hash(organization_id, key) for key in keys_of(found)]
                ActionValue.objects.filter(value__in=hashes, action=action_id).delete()
            Action.objects.filter(pk__in=effects).only("pk").delete()
    except IntegrityError:
        _purge_actions(organization_id, actions)  # an agent repeated one of them just now, and it stays


def _purge_rulesets(organization_id: int, before: datetime) -> None:
    old = set(Ruleset.objects.filter(organization=organization_id, created_at__lt=before).values_list("pk", flat=True))
    zones = Zone.objects.filter(organization=organization_id)
    if old and (
        unused := old - set(Decision.objects.filter(zone__in=zones).values_list("ruleset", flat=True).distinct())
    ):
        with transaction.atomic():
            Ruleset.objects.filter(pk__in=unused).only("pk").delete()
            # A quiet zone's current ruleset may be among them, so every process must store it again.
            Organization.objects.filter(pk=organization_id).update(revision=uuid4())
