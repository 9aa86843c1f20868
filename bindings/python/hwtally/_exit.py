"""Has a process report its regions, and restore the counters, when it leaves without exit().

multiprocessing's forked workers leave by os._exit, and a Pool ends its workers with SIGTERM.
"""

from __future__ import annotations

import functools
import operator
import os
import sys
from typing import NoReturn

from . import _native

_wraps_exit = False


def _is_worker() -> bool:
    multiprocessing = sys.modules.get("multiprocessing")
    if not multiprocessing:
        return False
    # A spawned worker has no parent yet while it imports the main module.
    is_starting = getattr(multiprocessing.current_process(), "_inheriting", False)
    return is_starting or multiprocessing.parent_process() is not None


def _wrap_exit() -> None:
    plain_exit = os._exit

    @functools.wraps(plain_exit)
    def finish_and_exit(status: int) -> NoReturn:
        status = operator.index(status)
        _native.finish()
        plain_exit(status)

    # pickle finds a function by its module and name, and posix still has the plain one.
    finish_and_exit.__module__ = "os"
    os._exit = finish_and_exit


def watch() -> None:
    """Called in each process once it has something to report or restore."""
    global _wraps_exit
    if not _wraps_exit:
        _wraps_exit = True
        _wrap_exit()
    if _is_worker():
        _native.finish_at_sigterm()
