from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("routing", "0004_meaning")]

    operations = [
        migrations.AddField(
            model_name="exchange",
            name="passage",
            field=models.JSONField(help_text="What the reply told of an agent's, likewise.", null=True),
        ),
    ]
