"""Log lines, as JSON or as text. Every logger's output passes through here, and loses its secrets on the way."""

import json
import logging
import re
from datetime import UTC, datetime

HIDDEN = "[hidden]"
SECRETS = re.compile(
    r"(?<=ol[uael]_)[\w-]{30,}"  # tokens and sign-in links
    r"|(?<=/welcome/)[\w-]+"
    r"|(?<=://)[^/\s]+(?=@)"
    r"|(?<=[?&]code=)[^&\s]+"
    r"|(?<=password=)[^&\s]+"
)
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def scrub(text: str) -> str:
    return SECRETS.sub(HIDDEN, text)


class PlainFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S")

    def format(self, record: logging.LogRecord) -> str:
        return CONTROL_CHARACTERS.sub("\ufffd", scrub(super().format(record)))


class JSONFormatter(logging.Formatter):
    """A call adds keys of its own with `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps({key: scrub(value) if isinstance(value, str) else value for key, value in line.items()})
