import django.db.models.deletion
import django.utils.timezone
import simple_history.models
from django.conf import settings
from django.db import migrations, models

import zones.audit.history


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("zones", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ActionValue",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "value", "action", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("value", models.BigIntegerField()),
                ("action", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                (
                    "key",
                    models.UUIDField(
                        help_text="A digest of the organization, the agent and the caller's id.", unique=True
                    ),
                ),
                ("verdict", models.CharField(max_length=7)),
                ("outcome", models.CharField(max_length=5, null=True)),
                ("oldecisive", models.BooleanField(default=False)),
                (
                    "decisive",
                    models.BooleanField(default=True, help_text="Whether the client announced that capability."),
                ),
                ("imported", models.BooleanField(default=False)),
                (
                    "refused_by_user",
                    models.BooleanField(default=False, help_text="At the agent's own prompt. A hint, not an answer."),
                ),
                ("agent", models.CharField(max_length=200)),
                ("session", models.CharField(max_length=200)),
                ("tool", models.TextField()),
                ("cwd", models.TextField()),
                ("declarations", models.JSONField(null=True)),
                ("findings", models.JSONField()),
                ("reason", models.TextField()),
                ("input", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Retry",
            fields=[
                ("key", models.UUIDField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.UUIDField()),
                ("effects", models.JSONField()),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="zones.organization",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "decision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="answer",
                        serialize=False,
                        to="decisions.decision",
                    ),
                ),
                ("verdict", models.CharField(max_length=5)),
                ("by", models.CharField(max_length=254)),
                ("at", models.DateTimeField()),
                ("hold", models.BooleanField(default=False, help_text="It settled a hold.")),
            ],
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                (
                    "decision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="hold",
                        serialize=False,
                        to="decisions.decision",
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                ("result", models.CharField(blank=True, help_text="The reviewer's allow or block.", max_length=5)),
                (
                    "subject",
                    models.UUIDField(
                        help_text="The agent, session and action, while retries join.", null=True, unique=True
                    ),
                ),
                ("collected_by", models.UUIDField(help_text="The key of the one call that it released.", null=True)),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="action",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="decisions",
                to="decisions.action",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="organization",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.organization"
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="zone",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.zone"
            ),
        ),
        migrations.CreateModel(
            name="CarriedDeclarations",
            fields=[
                (
                    "session",
                    models.UUIDField(
                        help_text="A digest of the agent and the session.", primary_key=True, serialize=False
                    ),
                ),
                (
                    "decision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="decisions.decision"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DeclarationRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("subject", models.UUIDField(help_text="A digest of the agent, the session and the action.")),
                ("policy", models.CharField(max_length=129)),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="decisions.decision"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="HistoricalAnswer",
            fields=[
                ("verdict", models.CharField(max_length=5)),
                ("by", models.CharField(max_length=254)),
                ("at", models.DateTimeField()),
                ("hold", models.BooleanField(default=False, help_text="It settled a hold.")),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.CharField(max_length=100, null=True)),
                (
                    "history_type",
                    models.CharField(choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1),
                ),
                (
                    "audit_entry",
                    models.ForeignKey(
                        default=zones.audit.history.current_entry_id,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="zones.auditentry",
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="decisions.decision",
                    ),
                ),
                (
                    "history_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="zones.organization",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical answer",
                "verbose_name_plural": "historical answers",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="Ruleset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.UUIDField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("modes", models.JSONField(help_text="By AIP key.")),
                ("document", models.JSONField()),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="zones.organization",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="ruleset",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="decisions.ruleset",
            ),
        ),
        migrations.AddConstraint(
            model_name="action",
            constraint=models.UniqueConstraint(
                models.F("organization"), models.F("digest"), name="one_action_per_digest"
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="organization",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.organization"
            ),
        ),
        migrations.AddField(
            model_name="retry",
            name="hold",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="retries", to="decisions.hold"
            ),
        ),
        migrations.AddField(
            model_name="hold",
            name="organization",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.organization"
            ),
        ),
        migrations.AddField(
            model_name="hold",
            name="zone",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="zones.zone"
            ),
        ),
        migrations.AddConstraint(
            model_name="declarationrequest",
            constraint=models.UniqueConstraint(
                models.F("subject"), models.F("policy"), models.F("number"), name="one_request_per_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="ruleset",
            constraint=models.UniqueConstraint(
                models.F("organization"), models.F("digest"), name="one_ruleset_per_digest"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["organization", "at", "id", "zone"], name="decision_by_time"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("outcome", "ask")), fields=["organization", "at", "id", "zone"], name="ask_by_time"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("outcome", "block")), fields=["organization", "at", "id"], name="block_by_time"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["zone", "at", "ruleset", "imported", "outcome"], name="decision_by_zone"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["action", "at", "zone"], name="decision_by_action"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["organization", "agent", "at"], name="decision_by_agent"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["organization", "session", "at"], name="decision_by_session"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["organization", "at"], name="answer_by_time"),
        ),
        migrations.AddIndex(
            model_name="hold",
            index=models.Index(fields=["organization", "expires_at"], name="hold_by_expiry"),
        ),
    ]
