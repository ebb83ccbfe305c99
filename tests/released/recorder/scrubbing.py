"""Keeping the recording machine's paths, name and secrets out of the files."""

import shutil
import socket
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from tests.support.stack import SCRIPTED, Stack


def new_stack(folder):
    """Its only provider is the scripted agent, which is copied so that its path can be replaced."""
    stack = Stack(folder, speech=False)
    agent = shutil.copy(SCRIPTED[-1], folder)
    stack.providers = {"scripted": {"command": ["python3", "-I", "-S", agent], "mode": "ask"}}
    stack.add_providers()
    return stack


def dump(file):
    with closing(sqlite3.connect(file)) as database, closing(sqlite3.connect(":memory:")) as copy:
        database.backup(copy)
        return "\n".join(copy.iterdump()) + "\n"


def scrubbed(text, stack, replacements=None):
    places = {
        str(stack.folder): "/recorded",
        stack.model.url: "http://model.invalid",
        f"'{socket.gethostname()} ": "'recorder ",  # where a row names the process that holds it
    }
    for real, stand_in in (places | (replacements or {})).items():
        text = text.replace(real, stand_in)
    for private in (stack.folder.name, sys.prefix, f"{Path.home()}/", "127.0.0.1"):
        assert private not in text, private
    return text
