"""Without Redis, one of the server's processes runs Celery's beat schedule itself."""

import threading
import time

from django.conf import settings
from django.db import close_old_connections
from filelock import FileLock

from openlatch.celery import app


def start() -> None:
    threading.Thread(target=_run_schedule, name="scheduler", daemon=True).start()


def _run_schedule() -> None:
    # Every worker waits here, so another takes over when the one that holds the lock dies.
    with FileLock(settings.OPENLATCH_HOME / "scheduler.lock").acquire(poll_interval=1):
        app.loader.import_default_modules()
        due = dict.fromkeys(settings.CELERY_BEAT_SCHEDULE, 0.0)
        while True:
            for name, job in app.conf.beat_schedule.items():
                if time.monotonic() >= due[name]:
                    due[name] = time.monotonic() + job["schedule"]
                    close_old_connections()
                    app.tasks[job["task"]].apply()  # a failure is logged, not raised
            time.sleep(1)
