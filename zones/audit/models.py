from django.db import models
from django.utils import timezone

from zones.scopes import ZoneScoped


class AuditEntry(models.Model):
    """One write: who did what, and where. Actor, object and proposal are plain values, so they outlive a purge."""

    organization = models.ForeignKey("zones.Organization", models.CASCADE, related_name="+", db_index=False)
    zone = models.ForeignKey("zones.Zone", models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=254)
    action = models.CharField(max_length=40)
    object = models.TextField()
    proposal = models.UUIDField(null=True, db_index=True)
    undoes = models.BooleanField(default=False, help_text="This write reversed what the proposal changed.")
    changes = models.JSONField(default=dict)

    objects = ZoneScoped.as_manager()

    class Meta:
        verbose_name_plural = "audit trail"
        indexes = [models.Index(fields=["organization", "at", "id"], name="audit_by_time")]

    def __str__(self) -> str:
        return f"{self.action} {self.object}"
