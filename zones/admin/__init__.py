"""Django imports this at start, which registers each model with the site."""

from zones.admin import agents, history, members, organization, tokens, zones

__all__ = ["agents", "history", "members", "organization", "tokens", "zones"]
