"""The product's settings, with the nightly run asked for twice a second."""

from openlatch.settings import *  # noqa: F403
from openlatch.settings import CELERY_BEAT_SCHEDULE

CELERY_BEAT_SCHEDULE["build"]["schedule"] = 0.5
