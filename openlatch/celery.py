import logging
import os
from typing import Any

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "openlatch.settings")

app = Celery("openlatch")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # the current app belongs to one thread, and the scheduler has several


@signals.setup_logging.connect
def _keep_djangos_logging(**arguments: Any) -> None:
    """Celery sets up its own unless this signal has a receiver."""
    logging.captureWarnings(True)
