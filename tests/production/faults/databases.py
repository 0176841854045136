"""The tests' own way into an installation's database, to stop its processes at a known point."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg

from tests.servers import PATIENCE, eventually


class PostgresDatabase:
    def __init__(self, url):
        self.url = url

    def execute(self, sql):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def holding(self, sql):
        """Keeps the locks that a statement takes."""
        with closing(psycopg.connect(self.url)) as connection:
            connection.execute(sql)
            yield

    def stopping_writes_to(self, table):
        return self.holding(f"LOCK {table} IN SHARE MODE")

    def stopping_reads_of(self, table):
        return self.holding(f"LOCK {table} IN ACCESS EXCLUSIVE MODE")

    def stopping_changes_in(self, org):
        return self.holding(f"SELECT FROM zones_organization WHERE id = {org.pk} FOR NO KEY UPDATE")

    def connections(self, condition):
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        return self.execute(f"SELECT count(*) FROM pg_stat_activity WHERE {others} AND ({condition})")[0][0]

    def await_stopped(self, number=1):
        eventually(lambda: self.connections("wait_event_type = 'Lock'") >= number)


class SqliteDatabase:
    def __init__(self, path):
        self.path = path

    @contextmanager
    def stopping_changes_in(self, org):
        with closing(sqlite3.connect(self.path, timeout=PATIENCE, isolation_level=None)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    def await_stopped(self, number=1):
        """SQLite does not say who waits for it, so on SQLite a test must accept every order of arrival."""
