"""The generated organization and history that every benchmark uses. The same seed gives the same data."""

from datetime import timedelta
from random import Random

ZONES = 200
DEPARTMENTS = 19
TABLE_SIZE = 1000
ASK_SHARE, ANSWER_SHARE = 0.03, 0.02
WORKSPACE = "/home/dev/work"

TABLES = {
    "approved-hosts": ("host", "service-{}.example.com"),
    "blocked-hosts": ("host", "bad-{}.example.org"),
    "approved-operations": ("operation", "gh alias{}"),
    "approved-packages": ("package", "pypi:library-{}"),
    "protected-paths": ("path", "/srv/protected/{}"),
}
TOOLS = ["terraform", "pulumi", "helm", "ansible", "vault", "consul", "nomad", "packer", "flyctl", "heroku"]
ORDINARY = [
    "git diff --stat -- src/module_{n}.py",
    "go test ./pkg/part{n}/... -run TestCase -count=1 2>&1 | tail -30",
    "rg -n 'handler_{n}' src | head -20",
    "cd services/api && pytest -q tests/test_{n}.py -x",
    "sed -n '1,120p' src/module_{n}.py",
    'git add src/module_{n}.py && git commit -m "Tidy module {n}"',
    "ls -la build/{n}",
    "curl -s https://service-7.example.com/v1/items/{n} | jq .name",
]


def table_values(name):
    return [TABLES[name][1].format(n) for n in range(TABLE_SIZE)]


def aips():
    """Five AIPs of ten policies: table look-ups, lists, globs, folders and negations."""

    def ask(when, verdict="ask"):
        return {"when": when, "verdict": verdict}

    groups = {
        "network": [
            ask({"verb": "network", "host": {"not_in_table": "approved-hosts"}}),
            ask({"host": {"in_table": "blocked-hosts"}}, "block"),
            *(ask({"verb": "network", "host": {"glob": f"*.zone{n}.example.net"}}, "block") for n in range(8)),
        ],
        "supply": [
            ask({"verb": "install", "package": {"not_in_table": "approved-packages"}}),
            ask({"program": "gh", "operation": {"not_in_table": "approved-operations"}}),
            *(ask({"operation": [f"npm publish{n}", f"cargo publish{n}"]}) for n in range(8)),
        ],
        "files": [
            ask({"verb": "delete", "path": {"in_table": "protected-paths"}}, "block"),
            *(ask({"verb": ["read", "write"], "path": {"under": f"/etc/secret{n}"}}) for n in range(5)),
            *(ask({"verb": "write", "location": "outside", "path": {"glob": f"*.key{n}"}}) for n in range(4)),
        ],
        "servers": [ask({"mcp_server": f"server{n}", "not": {"operation": f"server{n}/read"}}) for n in range(10)],
        "infrastructure": [ask({"program": tool, "command": {"glob": "* destroy*"}}) for tool in TOOLS],
    }
    return [
        {
            "key": key,
            "attach": {"root": "monitor" if key == "infrastructure" else "enforce"},
            "policies": [{"key": f"p{n}", "sentence": f"Rule {n} of {key}.", **p} for n, p in enumerate(policies)],
        }
        for key, policies in groups.items()
    ]


def configuration():
    return {
        "organization": {"key": "bench"},
        "tables": {name: field for name, (field, _) in TABLES.items()},
        "zones": [
            {"key": "root", "dictionary": {name: table_values(name) for name in TABLES}},
            *(
                {"key": f"z{n}", "parent": "root" if n <= DEPARTMENTS else f"z{n % DEPARTMENTS + 1}"}
                for n in range(1, ZONES)
            ),
        ],
        "members": [
            {"email": "admin@example.com", "role": "admin"},
            {"email": "unit@example.com", "role": "editor", "zone": "z1"},
        ],
        "aips": aips(),
    }


def ordinary_call(chance, number):
    """Half repeat one of a few actions, and half are new."""
    n = number if chance.random() < 0.5 else chance.randrange(20)
    if chance.random() < 0.6:  # as in real history, most calls read or edit a file
        return {"tool": chance.choice(["Read", "Edit"]), "input": {"file_path": f"{WORKSPACE}/src/module_{n}.py"}}
    return {"tool": "Bash", "input": {"command": chance.choice(ORDINARY).replace("{n}", str(n))}}


def doubtful_call(chance, number):
    """A call that a policy asks about, its zone, and what a reviewer would say. A value mostly stays in one team."""
    value, kind = int(chance.paretovariate(0.5)) % 1000, chance.random()
    zone = 20 + (value * 7 + (chance.randrange(60) if chance.random() < 0.1 else 0)) % (ZONES - 20)
    if kind < 0.6:
        command, verdict = f"curl -s https://new-{value}.example.org/{number}", "block" if value % 10 == 3 else "allow"
    elif kind < 0.9:
        command, verdict = f"pip install newcomer-{value}", "allow"
    else:
        command, verdict = f"{chance.choice(TOOLS)} destroy stack-{number}", "block"
    return {"tool": "Bash", "input": {"command": command}, "zone": f"z{zone}"}, verdict


def calls(count, seed=1, first=0):
    chance = Random(seed)
    for number in range(first, first + count):
        call = doubtful_call(chance, number)[0] if chance.random() < ASK_SHARE else ordinary_call(chance, number)
        yield call | {"cwd": WORKSPACE}


def history(now, ordinary, doubtful=0, answered=0, first=0):
    """Records in time order over the 14 days before today. `first` numbers them on from an earlier history."""
    chance, total = Random(first + 1), ordinary + doubtful
    start = now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=14)
    asks = chance.sample(range(total), doubtful)
    asks, answers = set(asks), set(asks[:answered])
    for index in range(total):
        number, at = first + index, start + (now - start) * (index / total)
        record = {"id": f"call-{number}", "at": at.isoformat(), "cwd": WORKSPACE, "session": f"s{number // 200}"}
        record |= {"agent": f"laptop-{chance.randrange(500)}", "zone": f"z{chance.randrange(1, ZONES)}"}
        if index in asks:
            call, verdict = doubtful_call(chance, number)
            if index in answers:
                given = max(at, now - timedelta(days=12))
                call["answer"] = {
                    "verdict": verdict,
                    "by": f"reviewer-{number % 5}@example.com",
                    "at": given.isoformat(),
                }
            yield record | call
        else:
            yield record | ordinary_call(chance, number)
