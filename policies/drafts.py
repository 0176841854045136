"""Editing an AIP. Each write names the revision that its editor saw, so none overwrites another unseen."""

from typing import Any

from django.db import transaction

from policies.aips import begin_edit, checked_policies, ratify
from policies.models import AIP, Draft, Version
from zones.audit.recording import audited
from zones.errors import Conflict
from zones.writing import Actor


def working_policies(aip: AIP) -> list[dict[str, Any]]:
    """What an editor starts from: the draft, else the current version."""
    source = Draft.objects.filter(aip=aip).first() or aip.current()
    return source.policies if source else []


@transaction.atomic
def save_draft(by: Actor, aip: AIP, policies: object, revision: int) -> Draft:
    draft = _begin(by, aip, revision) or Draft(aip=aip)
    draft.policies, draft.based_on, draft.edited_by = checked_policies(aip, policies), aip.version, by.email
    with audited(by, "draft.save", aip.zone, aip.key):
        draft.save()
        _next_revision(aip)
    return draft


@transaction.atomic
def discard_draft(by: Actor, aip: AIP, revision: int) -> None:
    if draft := _begin(by, aip, revision):
        with audited(by, "draft.discard", aip.zone, aip.key):
            draft.delete()
            _next_revision(aip)


@transaction.atomic
def ratify_draft(by: Actor, aip: AIP, revision: int) -> Version:
    draft = _begin(by, aip, revision)
    if not draft:
        raise Conflict("There is no draft to ratify.", "no_draft")
    if draft.based_on != aip.version:
        raise Conflict(
            f"Version {aip.version} was ratified after this draft was saved. Read the difference, then save it again.",
            "stale",
        )
    version = ratify(by, aip, draft.policies)
    if not version:
        raise Conflict(f"The draft is the same as version {aip.version}.", "unchanged")
    with audited(by, "draft.close", aip.zone, aip.key):
        draft.delete()
    return version


def _begin(by: Actor, aip: AIP, revision: int) -> Draft | None:
    begin_edit(by, aip)
    draft = Draft.objects.filter(aip=aip).first()
    if revision != aip.revision:
        who = draft.edited_by if draft and draft.based_on == aip.version else "Someone"
        raise Conflict(f"{who} changed this AIP after you opened it. It is now at revision {aip.revision}.", "stale")
    return draft


def _next_revision(aip: AIP) -> None:
    aip.revision += 1
    AIP.objects.filter(pk=aip.pk).update(revision=aip.revision)
