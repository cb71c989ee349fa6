"""A build's jobs in the test's own process, where the test can patch or watch them."""

from contextlib import nullcontext


def in_this_process():
    """Stands in for `inferledger_pipelines.build.workers`."""
    return nullcontext(lambda function, *arguments: function(*arguments))


def without_workers(set_attribute):
    from inferledger_pipelines import build

    set_attribute(build, "workers", in_this_process)
    set_attribute(build, "worker_count", lambda: 1)
