"""Keeps policies consistent with writes made below this app."""

from typing import Any
from uuid import uuid4

from policies.models import AIP, Attachment, Entry, Example
from zones.errors import Conflict
from zones.models import AuditEntry, Organization
from zones.tree import Tree

AFFECTS_RULESETS = ("aip.", "attachment.", "dictionary.", "policy.", "table.", "zone.")


def follow_write(entry: AuditEntry, **kwargs: Any) -> None:
    if entry.action == "zone.delete":
        _clear_zone(entry)
    elif entry.action == "zone.move":
        _keep_attachments_below_their_home(entry)
    if entry.action.startswith(AFFECTS_RULESETS):
        Organization.objects.filter(pk=entry.organization_id).update(revision=uuid4())


def _clear_zone(entry: AuditEntry) -> None:
    if aip := AIP.objects.filter(zone=entry.zone).first():
        raise Conflict(f"{entry.zone.name} is the home of the AIP {aip.key}. Delete that first.")
    for model in (Attachment, Entry, Example):
        model.objects.filter(zone=entry.zone).delete()


def _keep_attachments_below_their_home(entry: AuditEntry) -> None:
    tree = Tree(entry.organization_id)
    moved = Attachment.objects.filter(zone__in=tree.subtree(entry.zone_id)).exclude(mode="off")
    for attachment in moved.select_related("aip"):
        if attachment.aip.zone_id not in tree.lineage(attachment.zone_id):
            raise Conflict(
                f"The move would take {tree[attachment.zone_id].name} out of the home zone of the AIP "
                f"{attachment.aip.key}. Switch that AIP off there first."
            )
