"""Counting events in the calling thread or process."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Callable, Literal

from . import _exit, _native
from ._errors import Error
from ._options import Events, Options, event_list, native_options
from ._values import Counts


class Counters(_native.Handle):
    """Counters that are opened once and read many times. They start counting at once.

        with hwtally.Counters("instructions") as counters:
            for job in jobs:
                with counters.count() as counts:
                    job()

    Leaving the outer with statement closes them, as does dropping the last reference. In a forked
    child they raise Error: open new ones there.

    Args:
        events: Names with commas between, such as "cycles:u,page-faults", or a list of names.
        scope: "thread" counts the calling thread, which alone may use the counters. "process"
            counts all threads, and any may read them.
        allow_missing: An event that cannot be counted here is unavailable, instead of an Error.
            A misspelt name is always an Error, and so is a list of which nothing can be counted.
        allow_multiplex: On Linux, events that do not fit together take turns, and are estimated.
        options: The back end, and other rare choices.
    """

    def __init__(
        self,
        events: Events,
        *,
        scope: Literal["thread", "process"] = "thread",
        allow_missing: bool = True,
        allow_multiplex: bool = False,
        options: Options | None = None,
    ) -> None:
        settings = native_options(options, scope, allow_missing, allow_multiplex)
        self._open(event_list(events), settings)
        # These settings are the whole machine's, and outlast the process.
        if self.backend == "kpc":
            _exit.watch()

    def count(self) -> AbstractContextManager[Counts]:
        """Counts the body of one with statement. Such blocks may nest."""
        return _Block(lambda: self, closes=False)

    def delta(self, before: _native.Snapshot, after: _native.Snapshot) -> Counts:
        """What happened between two results of read()."""
        return Counts()._fill(self._values(before, after))

    def totals(self, snapshot: _native.Snapshot | None = None) -> Counts:
        """What happened from the latest start until the snapshot, or until now."""
        return Counts()._fill(self._values(self.read() if snapshot is None else snapshot))

    def __enter__(self) -> Counters:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Block(_native.Block):
    """The extension reads after _begin and before _end, so neither is counted."""

    def __init__(self, get_counters: Callable[[], Counters], closes: bool) -> None:
        self._get_counters = get_counters
        self._closes = closes
        self._counts = Counts()

    def _begin(self) -> tuple[Counters, Counts]:
        return self._get_counters(), self._counts

    def _end(
        self,
        counters: Counters,
        before: _native.Snapshot,
        after: _native.Snapshot,
        has_raised: bool,
    ) -> None:
        try:
            self._counts._fill(counters._values(before, after))
        except Error as error:
            self._counts._values = Error(*error.args)
            # The block's own exception matters more.
            if not has_raised:
                raise
        finally:
            if self._closes:
                counters.close()


def count(
    events: Events,
    *,
    scope: Literal["thread", "process"] = "thread",
    allow_missing: bool = True,
    allow_multiplex: bool = False,
    options: Options | None = None,
) -> AbstractContextManager[Counts]:
    """Counts the body of one with statement, even if it raises.

        with hwtally.count("instructions,page-faults") as counts:
            work()
        print(counts["instructions"].count)

    The arguments are those of Counters, which this opens before the block and closes after it.
    """
    names = event_list(events)
    return _Block(
        lambda: Counters(
            names,
            scope=scope,
            allow_missing=allow_missing,
            allow_multiplex=allow_multiplex,
            options=options,
        ),
        closes=True,
    )
