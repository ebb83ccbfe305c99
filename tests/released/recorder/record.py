"""Writes ../home and ../runner by running a checkout of the release. No test runs this.

    git worktree add RELEASE 2bab6e9
    RELEASE/bin/setup dev
    RELEASE/.venv/bin/python tests/released/recorder/record.py RELEASE

`voicedev`, `chat` and `tests.support` are here the release's own. The files stand for what its
users have, so record again only to cover more, and never to make a test pass.
"""

import sys
import tempfile
from pathlib import Path


def main(release):
    sys.path.insert(1, str(release))
    import record_home
    import record_runner

    import voicedev

    assert Path(voicedev.__file__).is_relative_to(release)
    assert Path(sys.prefix).is_relative_to(release), "Use the release's own virtualenv."
    for name, recorder in (("home", record_home), ("runner", record_runner)):
        with tempfile.TemporaryDirectory() as scratch:
            target = Path(__file__).resolve().parents[1] / name
            target.mkdir(exist_ok=True)
            recorder.record(Path(scratch).resolve(), target)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
