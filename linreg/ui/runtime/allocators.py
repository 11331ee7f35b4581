"""Settings of glibc's and Arrow's allocators, which otherwise keep freed memory."""

import ctypes
import gc
import sys

import pyarrow as pa

from linreg.core.limits import MB

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
_INITIAL_ARROW_POOL = pa.default_memory_pool()


def use_single_arena() -> None:
    """Give all threads one heap. Every run is a new thread, and each heap keeps its own free memory."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_memory() -> None:
    """Collect garbage, and return the free memory to the operating system."""
    gc.collect()
    trim_allocators()


def trim_allocators() -> None:
    """Return the allocators' free pages to the operating system."""
    _INITIAL_ARROW_POOL.release_unused()  # Arrow's C++ code keeps using it
    _call_glibc("malloc_trim", 0)


def configure_allocators() -> None:
    """Make the allocators return large blocks at once. By default they keep them for the freeing thread."""
    pa.set_memory_pool(pa.system_memory_pool())
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, 2 * MB)
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 4 * MB)


def _call_glibc(function_name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), function_name, None)):
        function(*arguments)
