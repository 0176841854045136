"""Sends what is due. It runs outside every request and transaction, and any number of processes may run it at once."""

import logging
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPResponseException

from django.utils import timezone

from zones.notifications import mail, webhooks
from zones.notifications.models import Delivery

logger = logging.getLogger(__name__)

RETRY_AFTER = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 360)]
STALE_AFTER = timedelta(days=1)
ONE_MESSAGE_REFUSED = (SMTPRecipientsRefused, SMTPDataError, ValueError)


def send_due(organization_id: int | None = None) -> None:
    """A server that fails is left alone for the rest of the pass, so a dead one costs a single time-out."""
    now = timezone.now()
    due = Delivery.objects.filter(due_at__lte=now)
    if organization_id:
        due = due.filter(organization=organization_id)
    failing = set()
    for delivery in due.order_by("due_at", "pk"):
        server = "mail" if delivery.notification_id else delivery.organization_id
        if delivery.created_at <= now - STALE_AFTER:
            Delivery.objects.filter(pk=delivery.pk).update(due_at=None)
        elif server not in failing and _claim(delivery) and not _attempt(delivery):
            failing.add(server)


def _claim(delivery: Delivery) -> bool:
    """The claim also books the retry, so a sender that is killed loses nothing."""
    retry = timezone.now() + RETRY_AFTER[delivery.attempts] if delivery.attempts < len(RETRY_AFTER) else None
    unclaimed = Delivery.objects.filter(pk=delivery.pk, attempts=delivery.attempts, due_at__isnull=False)
    return bool(unclaimed.update(attempts=delivery.attempts + 1, due_at=retry))


def _attempt(delivery: Delivery) -> bool:
    """Returns whether the server is worth trying with the next message."""
    row = Delivery.objects.filter(pk=delivery.pk)
    try:
        if delivery.notification_id:
            sent = mail.send_notification(delivery.notification_id)
        else:
            sent = webhooks.post(delivery.organization_id, delivery.text)
    except (OSError, ValueError, webhooks.NotPosted) as error:
        row.update(error=(cause := _cause(error)))
        logger.warning(
            "Attempt %d of %d at %s failed: %s", delivery.attempts + 1, len(RETRY_AFTER) + 1, delivery, cause
        )
        return isinstance(error, ONE_MESSAGE_REFUSED)
    row.update(due_at=None, sent_at=timezone.now() if sent else None, error="")
    return True


def _cause(error: Exception) -> str:
    if isinstance(error, SMTPResponseException):
        return f"SMTP {error.smtp_code}"
    return str(error) if isinstance(error, webhooks.NotPosted) else type(error).__name__
