"""`openlatch-hook run`: what the agent starts before each tool call. Whatever goes wrong, it answers with a refusal."""

import json
import signal
import sys
from typing import NoReturn

from policies.client.adapters import Adapter, BadPayload, Json
from policies.client.errors import ClientError

MAX_PAYLOAD_BYTES = 64 * 2**20
DEFAULT_WAIT = 920  # a little longer than a hold lasts by default
OVERTIME = 20  # seconds past the wait at which the hook gives up, whatever it is doing
AGENTS_OVERTIME = 40  # and at which the agent gives up on the hook


class OutOfTime(BaseException):
    """No `except Exception` on the way up may catch it."""


def run_hook(adapter: Adapter, home: str, wait: int) -> None:
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(wait + OVERTIME)
    try:
        reply = _answer(adapter, home, wait)
    except (BadPayload, ClientError, OutOfTime) as error:
        reply = adapter.failure(error)
    except Exception as error:
        # Only an OSError's text is sure to hold nothing of the call, which is not redacted yet.
        reply = adapter.failure(
            f"the hook failed with {error if isinstance(error, OSError) else type(error).__name__}."
        )
    signal.alarm(0)
    if "systemMessage" in reply:
        print(reply["systemMessage"], file=sys.stderr)
    print(json.dumps(reply))


def _answer(adapter: Adapter, home: str, wait: int) -> Json:
    if not (call := adapter.call(_read_payload())):
        return {}
    # Imported here, so that a broken installation is a refusal too.
    from policies.client.background import schedule_sync
    from policies.client.judging import judge_call
    from policies.client.state import State

    state = State(home)
    try:
        return judge_call(state, adapter, call, wait)
    finally:
        schedule_sync(state)


def _read_payload() -> object:
    content = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(content) > MAX_PAYLOAD_BYTES:
        raise BadPayload(f"the payload is larger than {MAX_PAYLOAD_BYTES // 2**20} MiB.")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BadPayload(f"the payload is not JSON: {error}.") from None


def _give_up(*arguments: object) -> NoReturn:
    raise OutOfTime("the hook ran out of time.")
