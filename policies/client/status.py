"""What `openlatch-hook status` reports. It uses no network."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from policies.client import spool
from policies.client.adapters import ADAPTERS
from policies.client.bundle import verify
from policies.client.errors import ClientError
from policies.client.server import saved_connection
from policies.client.settings import Settings
from policies.client.state import BUNDLE, LAST_SYNC, REFUSED, State


class Line(NamedTuple):
    label: str
    text: str
    well: bool = True


def status(state: State) -> Iterator[Line]:
    yield Line("Folder", state.folder)
    yield _line("Server", lambda: saved_connection(state).server)
    yield _line("Bundle", lambda: _bundle(state))
    yield _line("Last sync", lambda: _last_sync(state))
    yield Line("Records", f"{len(spool.waiting(state))} waiting")
    if refused := spool.refused(state):
        yield Line("Refused", f"{len(refused)} in {state.path(REFUSED)}; the last: {state.read(REFUSED, refused[-1])}")
    hooks = [_line(name, partial(_hook, name)) for name in ADAPTERS]
    yield from (line._replace(text=line.text or "no hook") for line in hooks)
    if not any(line.text for line in hooks):
        yield Line("Hooks", "none, so no agent is governed", well=False)


def _line(label: str, describe: Callable[[], str]) -> Line:
    try:
        return Line(label, describe())
    except (ClientError, OSError) as error:
        return Line(label, str(error), well=False)


def _bundle(state: State) -> str:
    if (document := state.read(BUNDLE)) is None:
        raise ClientError("none, so the hook raises no objection")
    digest, ruleset = verify(document)
    enforced = sum(policy.mode == "enforce" for policy in ruleset.policies)
    return f"{digest[:12]}: {enforced} enforced, {len(ruleset.policies) - enforced} monitored, ask is {ruleset.ask}"


def _last_sync(state: State) -> str:
    last = None
    with suppress(ClientError):  # it is empty while the first sync runs
        last = state.read(LAST_SYNC)
    if not last:
        return "never"
    when = f"{last['at'][:19].replace('T', ' ')} UTC"
    if last["problems"]:
        raise ClientError(" ".join([f"{when}.", *last["problems"]]))
    return when


def _hook(name: str) -> str:
    settings = Settings(ADAPTERS[name])
    for hook in settings.own_hooks():
        words = shlex.split(hook["command"])
        if gone := [word for word in words[: words.index("run")] if word.startswith("/") and not os.path.exists(word)]:
            raise ClientError(f"the hook runs {gone[0]}, which is gone. Install it again.")
        if settings.adapter.hooks_are_off(settings.values):
            raise ClientError(f"{settings.path} switches all hooks off.")
        return f"hook in {settings.path}. {settings.adapter.after_install}".strip()
    return ""
