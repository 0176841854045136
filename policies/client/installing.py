"""Connecting a machine and hooking an agent, and undoing both."""

import hashlib
import re
import shlex
import socket
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from policies.client import spool
from policies.client.adapters import ADAPTERS, Adapter
from policies.client.background import own_command
from policies.client.errors import ClientError
from policies.client.hook import AGENTS_OVERTIME
from policies.client.server import Connection, ServerError, new_connection, saved_connection
from policies.client.settings import Settings
from policies.client.state import BUNDLE, CONNECTION, State
from policies.client.syncing import SYNC_LOCK, fetch_bundle, note_sync, sync

ENROLMENT_PREFIX = "ole_"


def install(state: State, adapter: Adapter, server: str, token: str, name: str, wait: int) -> Iterator[str]:
    """Changes nothing unless the settings can be edited and a bundle arrives. Yields what to tell the user."""
    command = [*own_command(), "run", "--agent", adapter.name, "--home", state.home, "--wait", str(wait)]
    hook = adapter.hook(_quoted(command), wait + AGENTS_OVERTIME)
    Settings(adapter).with_hook(hook)
    with state.lock(SYNC_LOCK):
        yield from _connect(state, server, token, name)
        settings = Settings(adapter)  # read again, since the agent may have saved it meanwhile
        settings.save(settings.with_hook(hook))
    yield f"{adapter.title} is governed from its next start. The hook is in {settings.path}."
    if adapter.hooks_are_off(settings.values):
        yield "That file switches all hooks off. Switch them on, or this one never runs."
    if adapter.after_install:
        yield adapter.after_install


def uninstall(state: State, adapters: list[Adapter]) -> Iterator[str]:
    """With the last hook, the token and the bundle go too, unless records still wait."""
    every = [Settings(adapter) for adapter in adapters]
    for settings, text in [(settings, settings.with_hook(None)) for settings in every if settings.own_hooks()]:
        settings.save(text)
        yield f"Removed the hook from {settings.path}."
    if not any(settings.own_hooks() for settings in every):
        yield "No hook was installed."
    if not state.read(CONNECTION) or any(map(_may_have_hook, ADAPTERS.values())):
        return
    if spool.waiting(state):
        sync(state)
    with state.lock(SYNC_LOCK):
        if waiting := len(spool.waiting(state)):
            yield f"Records not yet uploaded: {waiting}. The token stays for them; uninstall again later."
        else:
            state.remove(CONNECTION)
            state.remove(BUNDLE)
            yield "Deleted this machine's token and bundle. An admin can revoke the agent."


def _quoted(command: list[str]) -> str:
    """Gemini CLI expands `$NAME` in its settings even inside quotes, so empty quotes follow each `$`."""
    return shlex.join(command).replace("$", "$''")


def _may_have_hook(adapter: Adapter) -> bool:
    try:
        return bool(Settings(adapter).own_hooks())
    except (ClientError, OSError):
        return True


def _connect(state: State, server: str, token: str, name: str) -> Iterator[str]:
    old = None
    with suppress(ClientError):
        old = saved_connection(state)
    if server and token:
        new = new_connection(server, token)
    elif old and (not server or new_connection(server, old.token).server == old.server):
        new = new_connection(old.server, token) if token else old
    else:
        raise ClientError("Give both --server and --token.")

    if new.token.startswith(ENROLMENT_PREFIX):
        enrolment = hashlib.sha256(new.token.encode()).hexdigest()
        if old and (old.server, old.enrolment) == (new.server, enrolment):
            new = old
        else:
            enrolled = new.request("enrol/", {"name": name or _machine_name()})
            if not isinstance(enrolled.get("token"), str):
                raise ServerError(f"The reply from {new.server} holds no token.")
            new = Connection(new.server, enrolled["token"], enrolment)
            yield f"Enrolled as {enrolled.get('name')}."
    bundle = fetch_bundle(new)

    if old and old.server != new.server and old.token != new.token:
        for waiting in spool.waiting(state):
            spool.set_aside(state, waiting, f"it was meant for {old.server}")
    state.write(BUNDLE, content=bundle)
    state.write(CONNECTION, content=new._asdict())
    note_sync(state, [])
    yield f"Connected to {new.server}."
    if new.server.startswith("http:") and urlsplit(new.server).hostname not in ("localhost", "127.0.0.1", "::1"):
        yield "That address is not https, so the token and the records cross the network unencrypted."


def _machine_name() -> str:
    return re.sub(r"[^\w.-]+", "-", socket.gethostname())[:100].strip(".-") or "machine"
