from django.core.management.base import BaseCommand


class QuickCommand(BaseCommand):
    # The checks import every view, and with them the speech libraries.
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
