"""Looking after an install: backups, migrations and the doctor."""
