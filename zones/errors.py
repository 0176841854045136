"""Why a read or a write was refused. The API, the console, the admin and the commands each show these their own way."""

import re

from django.core.exceptions import ValidationError
from django.db import models

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]")


class Refusal(Exception):
    status = 400
    code = "bad_input"

    def __init__(self, detail: str, code: str = "") -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code


class BadInput(Refusal):
    pass


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NotFound(Refusal):
    status = 404
    code = "not_found"

    def __init__(self, detail: str = "Not found.") -> None:
        super().__init__(detail)


class Conflict(Refusal):
    status = 409
    code = "conflict"


class TooLarge(Refusal):
    status = 413
    code = "too_large"


def validate(instance: models.Model) -> None:
    """Checks each plain field. Relations and uniqueness are the write function's to check, under the lock."""
    relations = [field.name for field in instance._meta.fields if field.is_relation]
    for field in instance._meta.fields:
        if isinstance(field, models.CharField) and UNPRINTABLE.search(str(getattr(instance, field.name))):
            raise BadInput(f"{field.name}: has a control character.")
    try:
        instance.clean_fields(exclude=relations)
    except ValidationError as error:
        raise BadInput(" ".join(f"{name}: {texts[0]}" for name, texts in error.message_dict.items())) from None
