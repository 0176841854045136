"""The product's settings, with every scheduled job asked for twice a second."""

from openlatch.settings import *  # noqa: F403
from openlatch.settings import CELERY_BEAT_SCHEDULE

for job in CELERY_BEAT_SCHEDULE.values():
    job["schedule"] = 0.5
