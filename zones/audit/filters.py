import django_filters

from zones.filters import ZoneFilterSet


class AuditFilter(ZoneFilterSet):
    actor = django_filters.CharFilter(lookup_expr="iexact", label="An email, or `system`")
    action = django_filters.CharFilter(lookup_expr="startswith", label="An action, or its start such as `dictionary`")
    proposal = django_filters.UUIDFilter()
    since = django_filters.IsoDateTimeFilter("at", "gte")
    before = django_filters.IsoDateTimeFilter("at", "lt")
