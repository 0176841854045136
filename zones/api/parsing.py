import json
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from zones.errors import TooLarge


class BoundedJSONParser(BaseParser):
    """Takes any content type as JSON, since `curl -d` calls its JSON a form."""

    media_type = "*/*"

    def parse(
        self, stream: IO[bytes], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
        declared = parser_context["request"].META.get("CONTENT_LENGTH") if parser_context else 0
        if int(declared or 0) > limit:
            raise TooLarge(f"A request's body is at most {limit // 2**20} MiB.")
        try:
            return json.loads(stream.read(limit))
        except (ValueError, RecursionError) as error:
            raise ParseError(f"The body is not JSON: {error}") from None
