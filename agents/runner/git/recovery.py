"""What a machine puts right when it starts, after it was killed in the middle of something."""

import logging
import shutil
import time
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from agents.runner.git import checks, visits
from agents.runner.git.checkpoints.journal import DAY, KEPT_DAYS, LOCK, Journal, checkout_in
from agents.runner.git.checkpoints.store import Store
from agents.runner.protocol import RunnerError

logger = logging.getLogger(__name__)


def recover(stores: Path) -> None:
    for folder in stores.glob("*/"):
        store = Store(folder)
        try:
            with suppress(Timeout), store.lock(LOCK).acquire(blocking=False):
                _recover(store)
        except (RunnerError, OSError, ValueError) as error:
            logger.warning("Could not put %s in order: %s", folder, error)


def _recover(store: Store) -> None:
    if checks.stop_check(store):
        store.drop(checks.RUNNING)
    checkout = checkout_in(store)
    if not checkout:
        return
    visits.put_in_order(store, checkout)
    used_at = max(file.stat().st_mtime for file in store.path.iterdir() if file.suffix != ".lock")
    if used_at < time.time() - KEPT_DAYS * DAY and not (checkout.worktree and Path(checkout.worktree).exists()):
        shutil.rmtree(store.path)
    else:
        Journal(checkout).end_abandoned()
