from datetime import timedelta
from typing import Self
from uuid import uuid4

from django.db import models
from django.utils import timezone

from zones.models import Organization, Zone
from zones.scopes import ZoneScoped

LIFETIME = timedelta(days=30)
KEPT_AFTER_CLOSING = timedelta(days=180)


class ProposalQuerySet(ZoneScoped["Proposal"]):
    def open(self) -> Self:
        return self.filter(status=Proposal.Status.OPEN)

    def undecided(self) -> Self:
        """Open, and not merely waiting for the job that expires it."""
        return self.open().filter(expires_at__gt=timezone.now())


class Proposal(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        DISMISSED = "dismissed"
        WITHDRAWN = "withdrawn"
        EXPIRED = "expired"

    class Effect(models.TextChoices):
        MORE = "more", "Agents may do more"
        LESS = "less", "Agents may do less"
        NONE = "none", "No decision changes"

    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.CASCADE, related_name="+", db_index=False)
    zone = models.ForeignKey(Zone, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=32)
    target = models.UUIDField(help_text="A digest of what it changes, without zone, version or evidence.")
    status = models.CharField(max_length=9, choices=Status, default=Status.OPEN)
    effect = models.CharField(max_length=4, choices=Effect)
    title = models.TextField()

    aip = models.CharField(max_length=64, blank=True)
    policy = models.CharField(max_length=64, blank=True)
    table = models.CharField(max_length=64, blank=True)
    value = models.TextField(blank=True)
    expect = models.CharField(max_length=5, blank=True)

    window_start = models.DateTimeField()
    basis = models.JSONField(default=dict, help_text="What it rests on. If any of this moves, it is withdrawn.")
    evidence = models.JSONField(default=dict, help_text="The figures. The rows are in the dossier.")
    checks = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    changed = models.PositiveIntegerField(default=0)
    impact = models.JSONField(default=dict, help_text="The changed decisions, tallied.")
    counted_at = models.DateTimeField()

    opened_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, blank=True)
    closed_by = models.CharField(max_length=254, blank=True)
    reason = models.TextField(blank=True, help_text="Why it was withdrawn.")
    undone_at = models.DateTimeField(null=True, blank=True)
    undone_by = models.CharField(max_length=254, blank=True)

    objects = ProposalQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["organization", "opened_at"], name="proposal_by_time")]
        constraints = [
            models.UniqueConstraint(
                "organization",
                "kind",
                "target",
                "zone",
                condition=models.Q(status="open"),
                name="one_open_per_identity",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def channel(self) -> str:
        return self.routing.channel

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """Those that make agents do less go first, then larger impact, and examples last."""
        return self.effect == self.Effect.NONE, self.effect != self.Effect.LESS, -self.changed


class Dossier(models.Model):
    """A proposal's long lists, apart so that listing proposals does not read them."""

    proposal = models.OneToOneField(Proposal, models.CASCADE, primary_key=True, related_name="dossier")
    days = models.JSONField(default=list, help_text="Start enforcing's evidence: decisions on each day.")
    answers = models.JSONField(default=list, help_text="The supporting answers, newest first.")
    sample = models.JSONField(default=dict, help_text="The first few decisions of each list, kept past their purge.")
    changes = models.JSONField(default=list, help_text="[decision, zone, before, after], newest first.")

    def __str__(self) -> str:
        return f"dossier of {self.pk}"
