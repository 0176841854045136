"""Reviewers' answers: the only evidence that learning uses."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.utils import timezone
from simple_history.utils import bulk_create_with_history

from policies.decisions.models import Answer, Decision, Hold
from zones.audit.recording import audited
from zones.errors import BadInput, TooLarge
from zones.models import User, Zone
from zones.roles import Role
from zones.writing import SYSTEM, authorize, lock

VERDICTS = ("allow", "block")
MAX_AT_ONCE = 500


@transaction.atomic
def answer(by: User, decisions: Sequence[Decision], verdict: str) -> None:
    """Gives or corrects each decision's answer, all or none, and settles the holds that still wait."""
    if verdict not in VERDICTS:
        raise BadInput("An answer is allow or block.")
    if len(decisions) > MAX_AT_ONCE:
        raise TooLarge(f"At most {MAX_AT_ONCE} decisions are answered at once.")
    for zone in {decision.zone for decision in decisions}:
        authorize(by, Role.REVIEWER, zone)
    standing = Answer.objects.in_bulk([decision.pk for decision in decisions])
    for decision in {decision.pk: decision for decision in decisions}.values():
        old = standing.get(decision.pk)
        if old and old.verdict == verdict:
            continue
        settled = decision.verdict == "hold" and Hold.objects.waiting().filter(pk=decision.pk).update(result=verdict)
        new = Answer(
            decision_id=decision.pk,
            organization_id=decision.organization_id,
            verdict=verdict,
            by=by.email,
            at=timezone.now(),
            hold=bool(settled or (old and old.hold)),
        )
        before = {"verdict": old.verdict, "by": old.by} if old else {}
        action = "answer.correct" if old else "answer.give"
        with audited(by, action, decision.zone, decision, before, {"verdict": verdict, "by": by.email}):
            new.save(force_insert=not old)


@transaction.atomic
def import_answers(zone: Zone, answers: Iterable[Answer]) -> int:
    """Stores answers that were given elsewhere, for the decisions that have none. Returns how many were new."""
    lock(zone.organization_id)
    given = {found.decision_id: found for found in answers}
    answered = set(Answer.objects.filter(pk__in=given).values_list("pk", flat=True))
    if new := [found for pk, found in given.items() if pk not in answered]:
        with audited(SYSTEM, "answer.import", zone, f"{len(new)} recorded answers"):
            bulk_create_with_history(new, Answer)
    return len(new)
