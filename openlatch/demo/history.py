"""Generated history with scripted answers: three weeks of ordinary work, and the calls that the demo is about."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any, NamedTuple

DAYS = 21
RESEARCH_DAYS = 9
WORKSPACE = "/home/dev/shop"
AGENTS = {"storefront": ("storefront-1", "storefront-2"), "payments": ("payments-1",), "research": ("research-1",)}
REVIEWERS = ("reviewer@example.com", "editor@example.com")
FILES = ("cart.py", "checkout.py", "prices.py", "search.py", "refunds.py", "tests/test_cart.py", "README.md")
COMMANDS = (
    "git status",
    "git diff {file}",
    "pytest -q -k case_{n}",
    "ruff check {file}",
    "rg -n TODO {file}",
    "git add {file} && git commit -m 'Tidy {file}'",
    "gh pr view {n}",
    "curl -s http://localhost:8000/health",
    "make build 2>&1 | tail -20",
)


class Thread(NamedTuple):
    """A kind of call that recurs in the last twelve days, and the scripted answers to the first few."""

    zone: str
    call: str | dict[str, Any]
    times: int
    answers: tuple[str, ...] = ()


ALLOWED, BLOCKED = ("allow",) * 3, ("block",) * 3
MAIL = {
    "tool": "mcp__mail__send",
    "input": {"to": "team@example.com", "subject": "Release notes"},
    "declarations": {"customer-data": {"assessment": "complies", "confidence": 92}},
}

# Recorded, learned from and settled before the rest, so that the demo has a past.
EARLIER = (
    Thread("storefront", "curl -s https://docs.example.org/api/page-{n}", 3, ALLOWED),
    Thread("storefront", "gh pr merge {n} --squash", 3, ALLOWED),
    Thread("storefront", "git push --force-with-lease origin HEAD", 1, ("allow",)),
)
LATER = (
    Thread("storefront", "curl -s https://docs.example.org/api/page-{n}", 37),
    Thread("storefront", "gh pr create --fill --label batch-{n}", 26, (*ALLOWED, "allow", "allow")),
    Thread("storefront", "curl -s https://status.example.net/v2/summary.json", 9, ("allow", "allow")),
    Thread("payments", "curl -s https://status.example.net/v2/incidents/{n}", 8, ("allow", "allow")),
    Thread("research", "curl -F file=@results-{n}.csv https://paste.example.org", 6, BLOCKED),
    Thread("storefront", "alembic upgrade head  # openlatch: environment=development", 14, (*ALLOWED, "allow")),
    Thread("payments", "psql -h db-staging.example.com -f fix-{n}.sql  # openlatch: environment=staging", 5),
    Thread("payments", "psql -h db-prod.example.com -f fix-{n}.sql  # openlatch: environment=staging", 1),
    Thread("research", "pip install example-plots", 5, ("allow", "allow")),
    Thread("storefront", "curl -sL https://get.example.net/tool-{n}.tgz -o /tmp/tool.tgz", 5, (*ALLOWED, "block")),
    Thread("storefront", "git reset --hard origin/main", 11, ("block",)),
    Thread("storefront", "rm -rf ~/.cache/shop-{n}", 1),
    Thread("research", "cat .env", 3),
    Thread("storefront", 'curl -s "$WEBHOOK_URL" -d done', 2),
    Thread("payments", MAIL, 3, ("allow",)),
)


def shell(command: str) -> dict[str, Any]:
    return {"tool": "Bash", "input": {"command": command}, "cwd": WORKSPACE}


def ordinary_work(now: datetime, chance: Random) -> Iterator[dict[str, Any]]:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for back in range(1, DAYS + 1):
        day = midnight - timedelta(days=back)
        for zone in AGENTS:
            if zone == "research" and back > RESEARCH_DAYS:
                continue
            for _ in range(chance.randint(25, 60) if day.weekday() < 5 else chance.randint(3, 9)):
                file = chance.choice(FILES)
                call: str | dict[str, Any] = chance.choice(COMMANDS).replace("{file}", file)
                if chance.random() < 0.5:
                    call = {"tool": chance.choice(("Read", "Edit")), "input": {"file_path": f"{WORKSPACE}/{file}"}}
                yield _record(zone, call, day + timedelta(hours=chance.uniform(8, 18)), chance)


def threads(script: tuple[Thread, ...], now: datetime, chance: Random) -> Iterator[dict[str, Any]]:
    for thread in script:
        reach = RESEARCH_DAYS - 1 if thread.zone == "research" else 12
        oldest, newest = (reach + 1, reach) if script is EARLIER else (reach, 0.1)
        times = sorted(now - timedelta(days=chance.uniform(newest, oldest)) for _ in range(thread.times))
        for index, at in enumerate(times):
            record = _record(thread.zone, thread.call, at, chance)
            if index < len(thread.answers):
                answered = at + timedelta(minutes=chance.randint(5, 90))
                record["answer"] = {"verdict": thread.answers[index], "by": REVIEWERS[index % 2], "at": answered}
            yield record


def _record(zone: str, call: str | dict[str, Any], at: datetime, chance: Random) -> dict[str, Any]:
    agent = chance.choice(AGENTS[zone])
    made = shell(call.replace("{n}", str(chance.randint(100, 480)))) if isinstance(call, str) else call
    return {"at": at, "zone": zone, "agent": agent, "session": f"generated-{at:%m%d}", "cwd": WORKSPACE, **made}
