"""The AIPs that ship with the product."""

from pathlib import Path

from django.db import transaction

from policies.aips import add_aip, ratify
from policies.attachments import set_mode
from policies.dictionaries import add_entry, add_table
from policies.models import AIP, Table
from policies.yaml_source import Source
from zones.roles import Role
from zones.writing import Actor, authorize, root_of

STARTER_FILE = Path(__file__).with_name("starter.yaml")


@transaction.atomic
def add_starter_aips(by: Actor, organization_id: int) -> list[AIP]:
    """Adds, in Monitor on the root zone, those whose key is free. Tables that exist are left as they are."""
    root = root_of(organization_id)
    authorize(by, Role.EDITOR, root)
    starter = Source(STARTER_FILE.read_bytes()).data
    for name, field in starter["tables"].items():
        if not Table.objects.filter(organization=organization_id, name=name).exists():
            table = add_table(by, organization_id, name, field)
            for entry in starter["dictionary"].get(name) or ():
                glob = isinstance(entry, dict)
                add_entry(by, root, table, entry["glob"] if glob else entry, glob=glob)
    added = []
    for written in starter["aips"]:
        if not AIP.objects.filter(organization=organization_id, key=written["key"]).exists():
            aip = add_aip(by, root, written["key"], written["name"])
            ratify(by, aip, written["policies"])
            set_mode(by, aip, root, "monitor")
            added.append(aip)
    return added
