"""The `voicedev` command, which is also manage.py."""

import os
import sys

from voicedev.environment import SetupError

USAGE = """\
Usage: voicedev COMMAND [--help]

  up       Start everything and print a sign-in link
  open     Print and open a new sign-in link
  token    Print a new API token
  doctor   Check each part and say how to mend it
  route    Show how each line of input would be routed
  serve    Run one process by itself: web, agents or tasks

Django's own commands work too: voicedev help"""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(USAGE)
        return
    # Whatever is set belongs to another project of the user's.
    os.environ["DJANGO_SETTINGS_MODULE"] = "voicedev.settings"
    if sys.argv[1:3] in (["serve", "web"], ["serve", "tasks"]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads would slow Whisper
    try:
        from django.core.management import execute_from_command_line

        execute_from_command_line(["voicedev", *sys.argv[1:]])
    except SetupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
