from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest

from zones.admin.site import admin_of
from zones.models import User, Zone
from zones.roles import Role


class Secret(NamedTuple):
    """A token or link that is shown once."""

    title: str
    value: str
    note: str


def zone_choices(user: User) -> list[tuple[str, str]]:
    zones = user.access.zones(Role.ADMIN)
    top = min(zone.tree_depth for zone in zones)
    return [(zone.key, "\N{EM SPACE}" * (zone.tree_depth - top) + zone.name) for zone in zones]


class ZoneField(forms.ChoiceField):
    """One of the zones that the user administers."""

    def offer_to(self, user: User) -> None:
        self.choices, self._tree = zone_choices(user), user.access.tree

    def clean(self, value: Any) -> Zone:
        return self._tree.named(super().clean(value))


class WriteForm(forms.Form):
    """Collects the arguments of write functions. Unlike a ModelForm, it never changes the row itself."""

    button = "Save"

    def __init__(self, request: HttpRequest, row: Any) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request, self.row = request, row
        self.initial = self.values() if row else request.GET.dict()
        for field in self.fields.values():
            if isinstance(field, ZoneField):
                field.offer_to(admin_of(request))

    def values(self) -> dict[str, Any]:
        return {name: getattr(self.row, name) for name in self.fields}

    def write(self, by: User, **values: Any) -> Secret | None:
        """Takes the cleaned fields as keywords."""
        raise NotImplementedError
