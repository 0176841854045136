"""Installations that hold generated history, each with a data folder and a database of its own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg

from tests.benchmarks import workload
from tests.servers import Server

ROOT = Path(__file__).parents[2]
ACCEPTED = 5


class Installation(Server):
    """`postgresql` is a server's URL without a database. Without it, the installation uses SQLite."""

    def __init__(self, folder, postgresql=None):
        self._postgresql, self._database = postgresql, f"openlatch_bench_{Path(folder).name.replace('-', '_')}"
        settings = {"DATABASE_URL": f"{postgresql}/{self._database}"} if postgresql else {}
        super().__init__(
            folder, None, PYTHONPATH=str(ROOT), DJANGO_SETTINGS_MODULE="tests.benchmarks.settings", **settings
        )

    def job(self, name, *arguments):
        command = [sys.executable, "-m", "tests.benchmarks.jobs", name, json.dumps(arguments)]
        return json.loads(subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, check=True).stdout)

    def create(self):
        self._new_database()
        self.job("create")
        return self

    def copy(self, name):
        copy = Installation(self.folder.with_name(name), self._postgresql)
        shutil.rmtree(copy.folder)
        shutil.copytree(self.folder, copy.folder)
        copy._new_database(template=self._database)
        return copy

    def _new_database(self, template="template0"):
        if self._postgresql:
            with psycopg.connect(f"{self._postgresql}/postgres", autocommit=True) as connection:
                connection.execute(f"DROP DATABASE IF EXISTS {self._database} WITH (FORCE)")
                connection.execute(f"CREATE DATABASE {self._database} TEMPLATE {template}")


class Histories:
    """
    `large` holds all the decisions. `tenth` has the same answers and doubtful actions in a tenth of the history, and
    `small` is a hundredth of each. They are kept in `folder`, and used again by a later run.
    """

    def __init__(self, folder, postgresql, decisions):
        prefix = f"{'postgresql' if postgresql else 'sqlite'}-{decisions}"
        self.empty, self.small, self.tenth, self.large = (
            Installation(folder / f"{prefix}-{size}", postgresql) for size in ("empty", "small", "tenth", "large")
        )
        self._decisions, self._done = decisions, folder / f"{prefix}.json"

    def generate(self):
        """Returns how many decisions and distinct actions the large one holds."""
        if not self._done.exists():
            total = self._decisions
            doubtful, answered = int(total * workload.ASK_SHARE), int(total * workload.ANSWER_SHARE)
            self.empty.create()
            self.empty.copy(self.small.folder.name).job(
                "fill", (total - doubtful) // 100, doubtful // 100, answered // 100, 0
            )
            self.empty.copy(self.tenth.folder.name).job("fill", total // 10 - doubtful, doubtful, answered, 0)
            counts = self.tenth.copy(self.large.folder.name).job("fill", total - total // 10, 0, 0, total // 10)
            self._done.write_text(json.dumps(counts))
        return json.loads(self._done.read_text())

    def in_use(self, size):
        """A copy, after a nightly run and a few accepted proposals."""
        copy = getattr(self, size).copy(f"used-{size}")
        copy.job("learn_and_accept", ACCEPTED)
        return copy
