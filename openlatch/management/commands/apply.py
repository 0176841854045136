from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone

from openlatch.configuration.applying import Applied, apply_configuration
from openlatch.management import base
from policies.decisions.impact import WINDOW, Measure, impact, tally
from policies.decisions.models import Decision
from policies.documents import Invalid
from policies.engine.cases import read_case, result_of
from policies.snapshot import Snapshot
from policies.yaml_source import MAX_BYTES, Source, Unreadable
from zones.models import AuditEntry

MAX_LISTED = 20
MEASURES: dict[Measure, str] = {"outcome": "another outcome", "enforced": "another result from enforced AIPs"}


class Command(base.Command):
    help = "Make the organization match a configuration file, all or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--dry-run", action="store_true", help="print the difference and its impact; change nothing"
        )
        parser.add_argument("--prune", action="store_true", help="remove what the file does not name")
        parser.add_argument("--force", action="store_true", help="also reverse what accepted proposals changed")

    def handle(self, file: Path, dry_run: bool, prune: bool, force: bool, org: str | None, **options: Any) -> None:
        try:
            with file.open("rb") as stream:
                source = Source(stream.read(MAX_BYTES + 1))
            applied = apply_configuration(source.data, dry_run=dry_run, prune=prune, force=force, only=org)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from None
        except Unreadable as unreadable:
            raise CommandError(base.plain(f"{file}:{unreadable.line}: {unreadable.detail}")) from None
        except Invalid as invalid:
            for problem in invalid.problems[:MAX_LISTED]:
                self.complain(f"{file}:{source.line_of(problem.place)}: {problem}")
            raise CommandError("Nothing was changed.") from None
        self._show_difference(applied)
        self._show_failing_tests(applied.after)
        if dry_run and applied.writes and applied.before:
            self._show_impact(applied.before, applied.after)
        if not applied.writes:
            self.say("No changes.")
        else:
            self.say(
                f"Changes: {len(applied.writes)}, " + ("not made, as this is a dry run." if dry_run else "all made.")
            )

    def _show_difference(self, applied: Applied) -> None:
        for write in applied.writes:
            self.say(_described(write))
            for difference in applied.differences.get(write.object, ()) if write.action == "aip.ratify" else ():
                self.say(f"    {difference.policy} is {difference.change}:")
                self.say("\n".join(f"      {line}" for line in difference.lines))
        for note in applied.notes:
            self.say(f"Warning: {note}")

    def _show_failing_tests(self, after: Snapshot) -> None:
        for aip in after.aips.values():
            for policy in aip.policies():
                for number, test in enumerate(policy.rule.source.get("tests", ()), start=1):
                    case = read_case(test, after.tables(aip.home))
                    if (result := result_of(case, policy.rule, policy.declarations_decide)) != case.expect:
                        self.say(
                            f"Warning: test {number} of {policy.name} fails: expected {case.expect}, got {result}."
                        )

    def _show_impact(self, before: Snapshot, after: Snapshot) -> None:
        now = timezone.now()
        for measure, what in MEASURES.items():
            changes = impact(before, after, now - WINDOW, now, measure)
            totals = "".join(f", {row['count']} {row['before']} -> {row['after']}" for row in tally(changes))
            self.say(f"Decisions of the last 14 days that would have {what}: {len(changes)}{totals}")
            decisions = Decision.objects.in_full().in_bulk([change.decision for change in changes[:MAX_LISTED]])
            for change in changes[:MAX_LISTED]:
                decision = decisions[change.decision]
                self.say(f"    {change.before} -> {change.after}  {decision.zone.key}  {decision.summary[:120]}")
            if len(changes) > MAX_LISTED:
                self.say(f"    and {len(changes) - MAX_LISTED} more")


def _described(write: AuditEntry) -> str:
    thing, _, verb = write.action.partition(".")
    is_new = all(change["before"] is None for change in write.changes.values())
    sign = "-" if verb in ("remove", "delete", "revoke", "end") else "+" if is_new else "~"
    parts = [
        f"{name}: {change['after']}" if change["before"] is None else f"{name}: {change['before']} -> {change['after']}"
        for name, change in write.changes.items()
        if sign != "-" and name not in ("value", "glob")
    ]
    place = f" in {write.zone.key}" if thing in ("dictionary", "role") else ""
    place += " (glob)" if "glob" in write.changes else ""
    return f"{sign} {thing} {write.object}{place}" + (f" ({', '.join(parts)})" if parts else "")
