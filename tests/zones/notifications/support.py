"""Scripted ways to give members something to hear of."""

from uuid import uuid4

from tests.world import Api, shell


def hold(token, command=None):
    """A new hold, through the live route, for an agent in a zone that holds."""
    call = shell(command or f"curl https://{uuid4().hex[:8]}.example.org") | {"session": "s1", "id": uuid4().hex}
    decision = Api(token).post("decide/", call).json()
    assert decision["verdict"] == "hold", decision
    return decision["id"]


def answer_thrice(world, verdict="allow", zone="web", host=None):
    """Enough for a dictionary proposal: one that loosens for allow, and one that tightens for block."""
    host = host or f"{uuid4().hex[:8]}.example.org"
    world.record(f"curl https://{host}", zone, answer=verdict, times=3)
    return host


def propose(world, verdict="allow", zone="web"):
    host = answer_thrice(world, verdict, zone)
    [proposal] = [opened for opened in world.learn("add_to_dictionary") if opened.value == host]
    return proposal


def heard(world, name, group="learning"):
    return world.api(name).results(f"notifications/?group={group}&limit=500")
