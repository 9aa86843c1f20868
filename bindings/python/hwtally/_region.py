"""A region as a context manager and as a decorator."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from collections.abc import AsyncGenerator, Awaitable, Generator
from typing import Any, Callable, TypeVar, cast

from . import _native

_Function = TypeVar("_Function", bound=Callable[..., Any])


class region(_native.Region):
    """region(name, items=0): marks a part of the program, as a context manager or a decorator.

        with hwtally.region("probe", items=len(keys)):
            probe(keys)

        @hwtally.region("parse")
        def parse(text): ...

    It does next to nothing until regions are switched on: by `hwtally stat --regions`, by
    HWTALLY_EVENTS or HWTALLY_JSON, or by regions.enable(). Regions nest and recurse, on any thread,
    and an exception ends one like a return.

    A with statement counts all that its thread does meanwhile, so it should hold no await or yield.
    A decorated generator or async function is counted only while it runs. Each stretch between its
    suspensions is one call of the region, and the items are added once, when it ends.
    """

    __slots__ = ()

    def __call__(self, function: _Function) -> _Function:
        """Returns a function of the same kind and signature, which runs in this region."""
        if isinstance(function, (staticmethod, classmethod)):
            return cast(_Function, type(function)(self(function.__func__)))
        if inspect.isclass(function) or not callable(function):
            raise TypeError(f"a region decorates a function, not {function!r}")
        if inspect.isasyncgenfunction(function):
            wrapper = _wrap_async_generator(self, function)
        elif inspect.iscoroutinefunction(function):
            wrapper = _wrap_coroutine(self, function)
        elif inspect.isgeneratorfunction(function):
            wrapper = _wrap_generator(self, function)
        else:
            wrapper = _wrap_plain(self, function)
        return cast(_Function, functools.wraps(function)(wrapper))

    def __reduce__(self) -> tuple[type[region], tuple[str, int]]:
        return region, (self.name, self.items)

    def __repr__(self) -> str:
        return f"hwtally.region({self.name!r}, items={self.items})"


def _wrap_plain(marked: region, function: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        with marked:
            return function(*arguments, **keywords)

    return wrapper


@types.coroutine
def _run_in_stretches(
    marked: region, steps: Any, last: type[Exception] = StopIteration
) -> Generator[Any, Any, Any]:
    """Like `yield from steps`, with the region open only while steps runs.

    The stretch that ends with the exception `last` gets the region's items.
    """
    stretch = region(marked.name)
    resume, argument = steps.send, None
    while True:
        try:
            with stretch:
                try:
                    yielded = resume(argument)
                except last:
                    stretch.items = marked.items
                    raise
        except StopIteration as stop:
            return stop.value
        finally:
            argument = None
        try:
            resume, argument = steps.send, (yield yielded)
        except GeneratorExit:
            with stretch:
                steps.close()
            raise
        except BaseException as error:
            resume, argument = steps.throw, error


def _wrap_generator(marked: region, function: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        steps = _run_in_stretches(marked, function(*arguments, **keywords))
        return (yield from cast("Generator[Any, Any, Any]", steps))

    return wrapper


def _wrap_coroutine(marked: region, function: Callable[..., Any]) -> Callable[..., Any]:
    async def wrapper(*arguments: Any, **keywords: Any) -> Any:
        return await _run_in_stretches(marked, function(*arguments, **keywords))

    return wrapper


def _first_step_unseen_by_loop(inner: AsyncGenerator[Any, Any]) -> Awaitable[Any]:
    """An event loop closes every generator that it has seen start. The wrapper closes this one."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda generator: None)
    try:
        return inner.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


def _wrap_async_generator(marked: region, function: Callable[..., Any]) -> Callable[..., Any]:
    async def wrapper(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        inner = function(*arguments, **keywords)
        step = _first_step_unseen_by_loop(inner)
        while True:
            try:
                value = await _run_in_stretches(marked, step, StopAsyncIteration)
            except StopAsyncIteration:
                return
            try:
                step = inner.asend((yield value))
            except GeneratorExit:
                await _run_in_stretches(marked, inner.aclose(), StopAsyncIteration)
                raise
            except BaseException as error:
                step = inner.athrow(error)

    return wrapper
