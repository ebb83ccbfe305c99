"""bin/setup chooses among stand-in Pythons, on a PATH that holds no other."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.install import CHECKOUT

INTEL_MAC = {"macos": "15.5", "chip": "x86_64"}
APPLE_SILICON = {"macos": "15.5", "chip": "arm64"}
FAILING_SHIM = 'echo "pyenv: $0: command not found" >&2; exit 127'


class Computer:
    def __init__(self, folder):
        self.folder, self.clone = folder, folder / "my clone"
        shutil.copytree(CHECKOUT / "bin", self.clone / "bin")
        for name in ("requirements.txt", "pyproject.toml"):
            shutil.copy(CHECKOUT / name, self.clone)
        (folder / "tools").mkdir()
        for name in ("cat", "cksum", "dirname"):
            (folder / "tools" / name).symlink_to(shutil.which(name))

    def add(self, path, script):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)

    def add_python(self, path, version, **facts):
        stand_in = [sys.executable, str(CHECKOUT / "tests/support/stand_ins/other_python.py")]
        self.add(path, f'exec {shlex.join([*stand_in, json.dumps({"version": version, **facts})])} "$0" "$@"')

    def setup(self, *extras):
        path = ":".join(str(self.folder / name) for name in ("shims", "local bin", "tools"))
        env = {"PATH": path, "HOME": str(self.folder)}
        return subprocess.run([self.clone / "bin/setup", *extras], env=env, capture_output=True, text=True)

    def installs(self):
        file = self.clone / "installs"
        return file.read_text().splitlines() if file.exists() else []


@pytest.fixture
def computer(tmp_path):
    return Computer(tmp_path)


@pytest.mark.parametrize(
    ("facts", "too_new", "newest"),
    [
        ({}, "3.15", "3.14"),
        (APPLE_SILICON, "3.15", "3.14"),
        (INTEL_MAC, "3.14", "3.13"),
        (APPLE_SILICON | {"macos": "13.7"}, "3.14", "3.13"),
        (INTEL_MAC | {"macos": "12.7"}, "3.13", "3.12"),
    ],
)
def test_a_python_without_wheels_is_passed_over_for_one_that_has_them(computer, facts, too_new, newest):
    computer.add_python("local bin/python3", too_new, **facts)

    refused = computer.setup()
    computer.add_python(f"local bin/python{newest}", newest, **facts)
    accepted = computer.setup()

    assert refused.returncode == 1 and "Install Python 3." in refused.stderr
    assert f"is Python {too_new}, and this computer needs 3.11 to {newest}" in refused.stderr
    assert (accepted.returncode, accepted.stdout) == (0, "")
    assert computer.installs() == [f"{newest} --editable ."]


@pytest.mark.parametrize(
    ("version", "facts", "reason"),
    [
        ("3.9", {}, "is Python 3.9"),
        ("3.14", {"free_threaded": True}, "not the standard build"),
        ("3.13", {"lacks": ["sqlite3"]}, "built without sqlite3"),
        ("3.13", {"lacks": ["ensurepip"]}, "apt install python3-venv"),
    ],
)
def test_a_python_that_cannot_work_is_passed_over_with_the_reason(computer, version, facts, reason):
    computer.add_python("local bin/python3", version, **facts)
    computer.add_python("local bin/python3.11", "3.11")

    assert reason in computer.setup().stderr
    assert computer.installs() == ["3.11 --editable ."]


@pytest.mark.parametrize("real", ["local bin/python3.12", ".pyenv/versions/3.12.1/bin/python3"])
def test_a_shim_that_fails_does_not_hide_a_python_that_works(computer, real):
    for name in ("python3", "python3.13", "python3.12"):
        computer.add(f"shims/{name}", FAILING_SHIM)
    assert computer.setup().returncode == 1

    computer.add_python(real, "3.12")

    assert "pyenv: " not in computer.setup().stderr
    assert computer.installs() == ["3.12 --editable ."]


def test_a_venv_whose_python_cannot_work_is_replaced_once_there_is_a_better_one(computer):
    computer.add_python("my clone/.venv/bin/python", "3.15")
    assert computer.setup().returncode == 1
    assert (computer.clone / ".venv/bin/python").exists()

    computer.add_python("local bin/python3", "3.13")
    computer.setup()

    assert computer.installs() == ["3.13 --editable ."]


def test_a_venv_that_works_is_kept_and_installed_into_only_after_a_change(computer):
    computer.add_python("my clone/.venv/bin/python", "3.11")
    computer.add_python("local bin/python3", "3.13")

    for extras in (["dev"], ["dev"], []):
        computer.setup(*extras)
    (computer.clone / "requirements.txt").write_text("django\n")
    computer.setup()

    assert computer.installs() == ["3.11 --editable .[dev]", "3.11 --editable ."]
