"""Who may call a route: for each caller, IN or the status of the refusal."""

from zones.roles import ROLE_NAMES

IN = "let in"
SIGN_IN = "sent to sign in"  # 401 from the API

STRANGERS = ("below", "beside", "outsider")  # admins of a unit below, of a unit beside, and of another organization
MACHINES = ("agent", "enrolling")
UNKNOWN = ("nobody", "deactivated")


def _people(role, too_low=403, strangers=404):
    return {
        **{held: IN if ROLE_NAMES.index(held) >= ROLE_NAMES.index(role) else too_low for held in ROLE_NAMES},
        "root": IN,
        **dict.fromkeys(STRANGERS, strangers),
        **dict.fromkeys(MACHINES, 403),
        **dict.fromkeys(UNKNOWN, SIGN_IN),
    }


def in_zone(role):
    """What belongs to the zone, and does not exist for anyone outside it."""
    return _people(role)


def governing(role):
    """An AIP or an entry, which the zones below can read."""
    return _people(role) | {"below": IN if role == "viewer" else 403}


def anywhere(role):
    """Names nothing in the zone, so callers get what is their own."""
    return _people(role, strangers=IN)


def on_root():
    """The outsider is let into their own organization."""
    return _people("admin") | dict.fromkeys(("admin", "below", "beside"), 403) | {"outsider": IN}


def only(*callers, others):
    return dict.fromkeys(EVERYONE, others) | dict.fromkeys(UNKNOWN, SIGN_IN) | dict.fromkeys(callers, IN)


def refused(access, status):
    """What is not offered even to those who get as far as it."""
    return {caller: status if expected == IN else expected for caller, expected in access.items()}


MEMBER = anywhere("viewer")
EVERYONE = dict.fromkeys(MEMBER, IN)
AGENT = only("agent", others=403)
ENROLLING = only("enrolling", others=403)
OWNER = only("reviewer", others=404) | dict.fromkeys(MACHINES, 403)
ADMINS_ALONE_SEE = _people("admin", too_low=404)
