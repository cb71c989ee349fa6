"""What the workers' server does once, before it forks. No other process should import this.

Nothing here may compute with Polars, whose threads a fork doesn't copy.
"""

import gc
import signal
from contextlib import suppress
from importlib import import_module

from inferledger.errors import SourceError

signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends the server without a traceback.
# Imports and parsing make millions of objects that stay alive, and looking through them all costs seconds.
gc.disable()
# Dagster and Great Expectations import much of themselves only when their first instance or context is made.
import_module("inferledger_pipelines.in_process").throw_away_instance([]).dispose()
import_module("inferledger_expectations.run").batch_definition()
import_module("inferledger.curate.parsing")
with suppress(SourceError):  # Git is not installed, which each round that needs it will say.
    import_module("inferledger.sources.local")
gc.freeze()
