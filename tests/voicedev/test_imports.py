import subprocess
import sys

import pytest

from tests.support.install import CHECKOUT


def run(code, home):
    env = {"VOICEDEV_HOME": str(home), "VOICEDEV_CACHE": str(home), "DJANGO_SETTINGS_MODULE": "voicedev.settings"}
    env |= {"VOICEDEV_PROVIDER": "shell", "VOICEDEV_MODEL": "none"}
    return subprocess.check_output([sys.executable, "-c", code], env=env, cwd=CHECKOUT, text=True).strip()


def test_importing_the_application_makes_no_home_and_loads_no_speech(tmp_path):
    code = "import voicedev.asgi, voicedev.urls; from chat.runtime.engines import speech; print(repr(speech.state))"

    assert run(code, tmp_path / "home") == "''"

    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("use", "file"),
    [
        ("from django.db import connection; connection.ensure_connection()", "voicedev.sqlite3"),
        ("from django.core import signing; signing.dumps('anything')", "secret_key"),
    ],
)
def test_a_program_that_uses_the_settings_gets_a_private_home(tmp_path, use, file):
    run(f"import django; django.setup(); {use}", tmp_path / "home")

    modes = [path.stat().st_mode & 0o777 for path in (tmp_path / "home", tmp_path / "home" / file)]
    assert modes == [0o700, 0o600]


def test_a_given_secret_key_signs_and_the_homes_own_can_still_be_read(tmp_path):
    (tmp_path / ".env").write_text("VOICEDEV_SECRET_KEY=given")

    assert run("from django.conf import settings; print(settings.SECRET_KEY)", tmp_path) == "given"
    assert not (tmp_path / "secret_key").exists()

    own = run("from voicedev.environment import secret_key; print(secret_key())", tmp_path)
    assert own == (tmp_path / "secret_key").read_text()
