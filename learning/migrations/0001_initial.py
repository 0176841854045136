import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("zones", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Proposal",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=32)),
                (
                    "target",
                    models.UUIDField(help_text="A digest of what it changes, without zone, version or evidence."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("accepted", "Accepted"),
                            ("dismissed", "Dismissed"),
                            ("withdrawn", "Withdrawn"),
                            ("expired", "Expired"),
                        ],
                        default="open",
                        max_length=9,
                    ),
                ),
                (
                    "effect",
                    models.CharField(
                        choices=[
                            ("more", "Agents may do more"),
                            ("less", "Agents may do less"),
                            ("none", "No decision changes"),
                        ],
                        max_length=4,
                    ),
                ),
                ("title", models.TextField()),
                ("aip", models.CharField(blank=True, max_length=64)),
                ("policy", models.CharField(blank=True, max_length=64)),
                ("table", models.CharField(blank=True, max_length=64)),
                ("value", models.TextField(blank=True)),
                ("expect", models.CharField(blank=True, max_length=5)),
                ("window_start", models.DateTimeField()),
                (
                    "basis",
                    models.JSONField(
                        default=dict, help_text="What it rests on. If any of this moves, it is withdrawn."
                    ),
                ),
                ("evidence", models.JSONField(default=dict, help_text="The figures. The rows are in the dossier.")),
                ("checks", models.JSONField(default=list)),
                ("warnings", models.JSONField(default=list)),
                ("changed", models.PositiveIntegerField(default=0)),
                ("impact", models.JSONField(default=dict, help_text="The changed decisions, tallied.")),
                ("counted_at", models.DateTimeField()),
                ("opened_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                ("closed_by", models.CharField(blank=True, max_length=254)),
                ("reason", models.TextField(blank=True, help_text="Why it was withdrawn.")),
                ("undone_at", models.DateTimeField(blank=True, null=True)),
                ("undone_by", models.CharField(blank=True, max_length=254)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="zones.organization",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.zone"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dossier",
            fields=[
                (
                    "proposal",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="dossier",
                        serialize=False,
                        to="learning.proposal",
                    ),
                ),
                (
                    "days",
                    models.JSONField(default=list, help_text="Start enforcing's evidence: decisions on each day."),
                ),
                ("answers", models.JSONField(default=list, help_text="The supporting answers, newest first.")),
                (
                    "sample",
                    models.JSONField(
                        default=dict, help_text="The first few decisions of each list, kept past their purge."
                    ),
                ),
                ("changes", models.JSONField(default=list, help_text="[decision, zone, before, after], newest first.")),
            ],
        ),
        migrations.CreateModel(
            name="NearMiss",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=32)),
                ("title", models.TextField()),
                ("reason", models.TextField()),
                (
                    "progress",
                    models.PositiveSmallIntegerField(help_text="How much of the evidence is there, in percent."),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.organization"
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.zone"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "near misses",
            },
        ),
        migrations.CreateModel(
            name="Routing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                ("kind", models.CharField(max_length=32)),
                (
                    "effect",
                    models.CharField(
                        choices=[
                            ("more", "Agents may do more"),
                            ("less", "Agents may do less"),
                            ("none", "No decision changes"),
                        ],
                        max_length=4,
                    ),
                ),
                ("score", models.FloatField(help_text="The kind's score at the time.", null=True)),
                ("scored", models.PositiveIntegerField(help_text="How many proposals that score is the mean of.")),
                ("thresholds", models.JSONField()),
                (
                    "channel",
                    models.CharField(
                        choices=[("interrupt", "Interrupt"), ("digest", "Digest"), ("silent", "Silent")], max_length=9
                    ),
                ),
                (
                    "rule",
                    models.CharField(
                        choices=[
                            ("floor", "It makes agents do less"),
                            ("too_few", "Too few proposals of its kind are scored"),
                            ("score", "Its kind's score"),
                        ],
                        max_length=7,
                    ),
                ),
                ("reason", models.TextField()),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.organization"
                    ),
                ),
                (
                    "proposal",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="routing",
                        to="learning.proposal",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("proposal", models.UUIDField()),
                ("kind", models.CharField(max_length=32)),
                ("target", models.UUIDField()),
                (
                    "event",
                    models.CharField(
                        choices=[
                            ("accepted", "Accepted"),
                            ("dismissed", "Dismissed"),
                            ("expired", "Expired"),
                            ("undone", "Undone"),
                        ],
                        max_length=9,
                    ),
                ),
                ("score", models.FloatField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.organization"
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.zone"
                    ),
                ),
                (
                    "routing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="learning.routing"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("started_at", models.DateTimeField()),
                (
                    "finished_at",
                    models.DateTimeField(help_text="When an attempt on this day last succeeded.", null=True),
                ),
                ("failed_at", models.DateTimeField(null=True)),
                ("purged", models.BooleanField(default=False)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="zones.organization",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(fields=["organization", "opened_at"], name="proposal_by_time"),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.UniqueConstraint(
                models.F("organization"),
                models.F("kind"),
                models.F("target"),
                models.F("zone"),
                condition=models.Q(("status", "open")),
                name="one_open_per_identity",
            ),
        ),
        migrations.AddConstraint(
            model_name="outcome",
            constraint=models.UniqueConstraint(models.F("proposal"), models.F("event"), name="one_outcome_per_event"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(models.F("organization"), models.F("day"), name="one_run_per_day"),
        ),
    ]
