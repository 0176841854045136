"""Each console page and API list on the large history, beside itself on the small one."""

from tests.benchmarks import reporting
from tests.benchmarks.rounds import interleave, seconds_each

CONSOLE = """
/ /asks-saved/ /learning/ /learning/history/ /learning/acceptance/ /learning/{proposal}/ /learning/{proposal}/evidence/
/learning/{proposal}/impact/ /inbox/ /inbox/holds/ /decisions/ /decisions/?outcome=ask /decisions/?outcome=block
/decisions/?answered=true /decisions/?zone=z20 /decisions/?agent=laptop-7 /decisions/?session=s7 /decisions/{decision}/
/policies/ /policies/network/ /policies/network/modes/ /dictionaries/ /agents/ /audit/ /notifications/
"""
API = """
proposals/ proposals/{proposal}/evidence/ proposals/{proposal}/impact/ near-misses/ decisions/
decisions/?outcome=ask&answered=false decisions/?zone=z1 audit/ notifications/ acceptance/ zones/root/dictionary/
"""
IN_A_UNIT = "/ /learning/ /inbox/ /decisions/ /audit/ decisions/"


def pages(*installations):
    for name, paths in (("admin", CONSOLE + API), ("unit", IN_A_UNIT)):
        large, small = (_Reader(installation, name) for installation in installations)
        for path in paths.split():
            for reader in (large, small) * 4:  # each worker process warms up
                reader.get(path)
            times = interleave(seconds_each(large.get, [path]), seconds_each(small.get, [path]), 9)
            label = f"{'' if path[0] == '/' else 'API '}{path}{', in a unit' if name == 'unit' else ''}"
            reporting.time_taken(label, times, at_most=2)


class _Reader:
    def __init__(self, installation, name):
        self._installation, self._token = installation, installation.token(name)
        self._cookie = installation.job("session", f"{name}@example.com")["cookie"]
        proposals = installation.api("GET", "proposals/", self._token)["results"]
        largest = max(proposals, key=lambda proposal: proposal["impact"]["changed"], default={"id": None})
        decision = installation.api("GET", "decisions/?limit=1", self._token)["results"][0]
        self._ids = {"proposal": largest["id"], "decision": decision["id"]}

    def get(self, path):
        answer = self._installation.request(
            "GET", path.format(**self._ids), self._token, headers={"Cookie": self._cookie}
        )
        assert answer.status < 300, (path, answer)
