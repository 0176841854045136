from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("decisions", "0002_live_agents"),
        ("zones", "0003_notifications_of_a_member"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="decision",
            name="decision_by_time",
        ),
        migrations.RemoveIndex(
            model_name="decision",
            name="ask_by_time",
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
            index=models.Index(fields=["organization", "agent", "at"], name="decision_by_agent"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["organization", "session", "at"], name="decision_by_session"),
        ),
    ]
