"""Runs gunicorn inside the `serve` command."""

import logging
import os
import shutil
import socket
import tempfile
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from openlatch import scheduler

DEFAULT_PORT = 8000
THREADS = 8


class DjangosLogging(Logger):
    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.setLevel(self.loglevel)
        self.error_log.propagate = True


class Server(BaseApplication):
    def __init__(self, listener: socket.socket, workers: int) -> None:
        self.options = {
            "bind": f"fd://{listener.detach()}",
            "workers": workers,
            "worker_class": "gthread",
            "threads": THREADS,
            "preload_app": True,
            "graceful_timeout": 5,
            "logger_class": DjangosLogging,
            "control_socket_disable": True,
        }
        if not settings.REDIS_URL:
            self.options["post_worker_init"] = lambda worker: scheduler.start()
        if settings.OPENLATCH_METRICS_TOKEN:
            # Each process counts in a file of its own, and a scrape adds them up.
            folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="openlatch-metrics-")
            self.options["on_exit"] = lambda arbiter: shutil.rmtree(folder, ignore_errors=True)
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        application = get_wsgi_application()
        connections.close_all()  # the workers are forked from here, and must not share one
        return application
