from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from policies.attachments import set_mode
from policies.engine.rules import MODES
from policies.models import AIP
from zones.api.views import PersonView


class ModeSerializer(serializers.Serializer):
    mode = serializers.ChoiceField(MODES, help_text="The zone's own. `off` where the AIP is not attached.")
    effective_mode = serializers.ChoiceField(MODES, read_only=True, help_text="The strictest from here to the root.")


class Attachments(PersonView):
    queryset = AIP.objects.all()
    serializer_class = ModeSerializer

    def retrieve(self, request: Request, zone: str, aip: str) -> Response:
        covering = self._aip().attachments.filter(zone__in=self.zone.tree_path)
        modes = dict(covering.values_list("zone", "mode"))
        strictest = max(modes.values(), key=MODES.index, default="off")
        return self.one({"mode": modes.get(self.zone.pk, "off"), "effective_mode": strictest})

    def update(self, request: Request, zone: str, aip: str) -> Response:
        set_mode(self.user, self._aip(), self.zone, self.body(ModeSerializer)["mode"])
        return self.retrieve(request, zone, aip)

    def _aip(self) -> AIP:
        return get_object_or_404(self.get_queryset(), key=self.kwargs["aip"])
