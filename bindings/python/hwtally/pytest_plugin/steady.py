"""Keeps what ran before a test from changing what the test costs."""

from __future__ import annotations

import gc
import sys

from .. import _native

_POOL_AND_ARENA = (16 << 10, 1 << 20) if sys.version_info >= (3, 10) else (4 << 10, 256 << 10)


def before_test() -> None:
    """Resets the garbage collector and the cache of methods, and fills the heap's holes."""
    gc.collect()
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
    _native.fill_heap(*_POOL_AND_ARENA)


def after_test() -> None:
    """Frees what filled the holes."""
    _native.release_heap()
