"""For a Celery worker's `--includes`. Each step finds the cache empty, as it would on another machine."""

import logging
import os
import shutil
from pathlib import Path

from celery.signals import task_prerun

EMPTIED = "The cache is empty for this step."


@task_prerun.connect
def empty_the_cache(**_):
    cache = Path(os.environ["INFERLEDGER_CACHE"])
    if cache.exists():
        shutil.rmtree(cache)
    logging.getLogger(__name__).warning(EMPTIED)
