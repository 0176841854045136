"""
Tells SQLite's planner the shape of a large record.

Without statistics it takes `organization = ?` to be selective, and scans a whole index to fetch a few decisions by id.
ANALYZE is no cure: it describes the record as it stood that day, and misjudges the partial indexes.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TABLE = "decisions_decision"
# The rows in each index, then the rows that share its first column, its first two, and so on.
ROWS = {
    "decision_by_time": "1000000 1000000 1",
    "ask_by_time": "30000 30000 1",
    "block_by_time": "3000 3000 1",
    "decision_by_zone": "1000000 1000000 1",
    "decision_by_action": "1000000 2 1",
    "decision_by_agent": "1000000 1000000 2000 1",
    "decision_by_session": "1000000 1000000 200 1",
}


def describe_record(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    if schema_editor.connection.vendor != "sqlite":
        return
    with schema_editor.connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_master")  # makes sqlite_stat1
        cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [TABLE])
        cursor.executemany("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [(TABLE, *row) for row in ROWS.items()])
        cursor.execute("ANALYZE sqlite_master")  # reads it again


class Migration(migrations.Migration):
    dependencies = [("decisions", "0001_initial")]
    operations = [migrations.RunPython(describe_record, migrations.RunPython.noop)]
