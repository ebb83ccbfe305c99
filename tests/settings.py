"""The product's settings over a scratch home, with none of this machine's own settings or keys."""

import atexit
import os
import shutil
import tempfile

from tests.support.cache import CACHE as TEST_CACHE
from tests.support.programs import postgres

SCRATCH = tempfile.mkdtemp(prefix="voicedev-tests-")
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)

for name in list(os.environ):
    if name.startswith(("VOICEDEV_", "OPENAI_")):
        del os.environ[name]
os.environ |= {
    "VOICEDEV_HOME": SCRATCH,
    "VOICEDEV_CACHE": str(TEST_CACHE),
    "VOICEDEV_PROVIDER": "scripted",
    "VOICEDEV_MODEL": "none",
    "VOICEDEV_WHISPER": "no such model",
}
if postgres.is_wanted():
    os.environ["VOICEDEV_DATABASE_URL"] = postgres.new_database()

from voicedev.settings import *  # noqa: E402, F403 (they read the environment)

# These are not for the programs that tests start.
for name in ("VOICEDEV_CACHE", "VOICEDEV_WHISPER", "VOICEDEV_DATABASE_URL"):
    os.environ.pop(name, None)

if not postgres.is_wanted():
    # In memory, SQLite does not let one thread wait for another's write.
    DATABASES["default"]["TEST"] = {"NAME": f"{SCRATCH}/test.sqlite3"}  # noqa: F405
