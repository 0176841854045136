"""Applying a configuration takes longer than most tests, so a test's first organization is a copy of an earlier one."""

from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.utils import timezone

from tests.world import World, configuration
from zones.models import Organization

_originals = {}


def new_world(key, kind=World):
    if Organization.objects.exists():
        return kind(configuration(key))
    # Rows hold the time, and point at permissions, which get new ids whenever a test empties the database.
    circumstances = key, kind, timezone.now().replace(second=0, microsecond=0), Permission.objects.earliest("pk").pk
    if circumstances in _originals:
        world, tables = _originals[circumstances]
        with transaction.atomic():
            for model, rows in tables.items():
                model._base_manager.bulk_create(model(**row) for row in rows)
    else:
        world = kind(configuration(key))
        _originals[circumstances] = world, {model: list(model._base_manager.values()) for model in _models()}
    return world.afresh()


def _models():
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if not model._meta.proxy and model not in (Permission, ContentType)]
