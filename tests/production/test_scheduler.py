"""The jobs as `serve` runs them without Redis."""

from threading import Event, Thread

import pytest

from openlatch import scheduler
from openlatch.celery import app
from tests.servers import eventually


@pytest.fixture
def schedule(settings):
    stopping, thread = Event(), None

    def start(*jobs):
        nonlocal thread
        names = [
            job if isinstance(job, str) else app.task(job, name=f"openlatch.tasks.{job.__name__}", shared=False).name
            for job in jobs
        ]
        settings.CELERY_BEAT_SCHEDULE = {name: {"task": name, "schedule": 0.01} for name in names}
        (thread := Thread(target=scheduler.run_jobs, args=[stopping])).start()

    yield start
    stopping.set()
    thread.join()


def test_a_long_job_delays_no_other_and_a_failing_one_is_tried_again(schedule, caplog):
    finish, attempts = Event(), []

    def long():
        finish.wait()

    def failing():
        attempts.append(1)
        raise RuntimeError("out of order")

    schedule(long, failing, "openlatch.tasks.missing")
    try:
        eventually(lambda: len(attempts) >= 3 and caplog.text.count("Could not run openlatch.tasks.missing") >= 3)
    finally:
        finish.set()
    assert "out of order" in caplog.text
