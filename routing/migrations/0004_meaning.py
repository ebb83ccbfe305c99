import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("routing", "0003_effects_of_earlier_failures"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="memory",
            name="vector",
            field=models.BinaryField(default=b"", help_text="Of `text`, as float32. Empty until it is first needed."),
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("said", models.TextField()),
                ("masked", models.TextField(help_text="The same, with names replaced.")),
                ("intent", models.CharField(max_length=40)),
                ("label", models.TextField(help_text="What it was taken to mean, in words for the user.")),
                (
                    "vector",
                    models.BinaryField(default=b"", help_text="Of `masked`, as float32. Empty if there was no model."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examples",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("owner", "masked"), name="one_example_per_wording")],
            },
        ),
        migrations.CreateModel(
            name="ModelOffer",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]
