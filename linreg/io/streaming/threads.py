"""An ordered, lazy map on worker threads."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from linreg.core import limits

# Each thread holds a chunk, so this bounds the memory of a scan on any machine.
_MAX_THREADS = 4


def map_on_threads[T, R](
    function: Callable[[T], R], items: Iterable[T], max_thread_count: int = _MAX_THREADS
) -> Generator[R]:
    """Yield `function` of each of `items` in order, with the caller's context variables.

    Unless `items` is a sequence, it is consumed on the caller's thread, only a few items ahead.
    """
    if limits.is_shared_mode():  # the other cores are for other visitors, and CPU time is metered by thread
        yield from map(function, items)
        return
    thread_count, context = min(os.process_cpu_count() or 1, max_thread_count), copy_context()
    executor = ThreadPoolExecutor(thread_count)
    buffer_size = None if isinstance(items, Sequence) else thread_count + 1
    try:
        yield from executor.map(
            lambda item: context.copy().run(function, item), items, buffersize=buffer_size
        )
    finally:
        # The garbage collector may close an abandoned generator on any thread, so this must not join.
        executor.shutdown(wait=False, cancel_futures=True)
