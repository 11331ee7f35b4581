"""A process-wide limit of one BLAS thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_limit_lock = threading.Lock()


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread inside the `with` block.

    The limit applies to the whole process, so only the first thread to enter sets it and restores it.
    """
    if not _limit_lock.acquire(blocking=False):
        yield
        return
    try:
        with _get_controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limit_lock.release()


@cache
def _get_controller() -> ThreadpoolController:
    return ThreadpoolController()
