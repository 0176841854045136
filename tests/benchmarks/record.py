"""The nightly run and import."""

import json

from django.utils import timezone

from tests.benchmarks import reporting, workload
from tests.benchmarks.engine import cedar_per_action
from tests.benchmarks.rounds import compare

ROUNDS = 3
IMPORTED = 20_000
MAX_MEGABYTES = 300
SAME_MEMORY = 1.05  # peak memory varies by a few percent from run to run


def nightly(histories, decisions):
    cedar = cedar_per_action()
    rounds = [(histories.large.job("nightly"), histories.tenth.job("nightly"), cedar()) for _ in range(ROUNDS)]
    first = rounds[0][0]
    print(f"The run opens {first['opened']} proposals that change {first['impact']:,} decisions.")
    beside_cedar = compare([(large["seconds"], each * decisions) for large, _, each in rounds])
    reporting.faster("Nightly run, beside a cedarpy pass (sampled)", beside_cedar, at_least=10)
    peak = max(large["megabytes"] for large, _, _ in rounds)
    reporting.row("  its peak memory", f"{peak:.0f} MB", target=f"under {MAX_MEGABYTES} MB", met=peak < MAX_MEGABYTES)
    seconds, megabytes = (compare([(a[key], b[key]) for a, b, _ in rounds]) for key in ("seconds", "megabytes"))
    reporting.time_taken("Nightly run, beside itself on a tenth", seconds, at_most=3)
    reporting.memory("  their peak memory", megabytes, at_most=SAME_MEMORY)


def importing(histories):
    scratch = histories.small.copy("scratch")

    def run(count, first):
        return scratch.job("import_file", str(record_file(scratch.folder, count, first)))

    rounds = [(run(IMPORTED, n * 10**7), scratch.job("bulk_create", IMPORTED)) for n in range(1, ROUNDS + 1)]
    reporting.rate("Import, beside bulk_create", compare([(a["rate"], b["rate"]) for a, b in rounds]), at_least=0.3)
    longer = run(IMPORTED * 4, 10**8)
    peaks = compare([(longer["megabytes"], imported["megabytes"]) for imported, _ in rounds])
    reporting.memory("  its peak memory, at four times the records", peaks, at_most=1.25)


def record_file(folder, count, first):
    path, doubtful = folder / "records.jsonl", int(count * workload.ASK_SHARE)
    with path.open("w") as file:
        for record in workload.history(timezone.now(), count - doubtful, doubtful, first=first):
            print(json.dumps(record), file=file)
    return path
