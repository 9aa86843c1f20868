"""Regions: in blocks, functions, generators and tasks, and in workers."""

import asyncio
import contextlib
import glob
import inspect
import json
import pickle
import sys

import pytest

import hwtally
from programs import HWTALLY, TOUCH, by_name, python, run, write


def regions_of(text):
    python(TOUCH, "import hwtally", text, HWTALLY_JSON="out.json", HWTALLY_EVENTS="page-faults")
    results = hwtally.read_results("out.json")
    assert results.warnings == []
    return summary(results)


def summary(results):
    """Calls, items, and faults in whole thousands: the interpreter takes some of its own."""
    rows = by_name(results, "page-faults")
    assert {row["status"] for row in rows.values()} == {"exact"}
    return {name: (r["calls"], r["items"], r["value"] // 1000) for name, r in rows.items()}


def test_blocks_functions_exceptions_and_threads():
    assert (
        regions_of(
            """
        import threading

        @hwtally.region("fails", items=2)
        def fails(depth):
            touch(1000)
            fails(depth - 1) if depth else 1 / 0

        with hwtally.region("outer é") as outer:
            outer.items = 7
            try:
                fails(1)
            except ZeroDivisionError:
                touch(1000)
        work = hwtally.region("worker")(touch)
        threads = [threading.Thread(target=work, args=[1000]) for _ in range(3)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        """
        )
        == {
            "outer é": (1, 7, 3),
            "outer é > fails": (1, 2, 2),
            "outer é > fails > fails": (1, 2, 1),
            "worker": (3, None, 3),
        }
    )


def test_what_suspends_is_counted_only_while_it_runs():
    assert (
        regions_of(
            """
        import asyncio

        @hwtally.region("generator", items=5)
        def generator():
            for _ in range(2):
                touch(1000)
                yield

        @hwtally.region("task")
        async def task():
            touch(1000)
            await asyncio.sleep(0)
            touch(1000)

        @hwtally.region("stream", items=3)
        async def stream():
            await asyncio.sleep(0)
            touch(1000)
            yield

        async def unmarked():
            async for _ in stream():
                touch(4000)

        async def main():
            await asyncio.gather(task(), unmarked(), task())

        for _ in generator():
            touch(4000)
        asyncio.run(main())
        """
        )
        == {"generator": (3, 5, 2), "task": (4, None, 4), "stream": (3, 3, 1)}
    )


def test_blocks_that_tasks_interleave_give_a_warning():
    program = """
        import asyncio, hwtally
        async def task():
            with hwtally.region("request"):
                await asyncio.sleep(0)
        async def main():
            await asyncio.gather(task(), task())
        asyncio.run(main())
        """
    assert python(program) == ""
    assert "'request' overlaps" in python(program, status=1, HWTALLY_JSON="out.json")


def test_the_program_switches_regions_on_and_reports():
    printed = python(
        TOUCH,
        """
        import hwtally, json
        with hwtally.region("too early"):
            assert not hwtally.regions.are_enabled()
            hwtally.regions.enable(["page-faults"])
        with hwtally.region("touch"):
            touch(2000)
        assert hwtally.regions.are_enabled() and "touch" in hwtally.regions.table()
        try:
            hwtally.regions.enable("task-clock")
        except hwtally.Error as error:
            print(json.dumps([error.code, hwtally.regions.report()]))
        """,
    )
    code, rows = json.loads(printed)
    assert code == "conflict" and summary(rows) == {"touch": (1, None, 2)}


def test_a_decorated_function_keeps_its_kind_and_signature():
    def plain(a, b=2):
        "Text."

    def generator(a):
        yield

    async def coroutine(a):
        pass

    async def stream(a):
        yield

    kinds = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
    for function in (plain, generator, coroutine, stream):
        marked = hwtally.region("name")(function)
        for fact in (*kinds, inspect.signature, inspect.getdoc):
            assert fact(marked) == fact(function)

    class Owner:
        @hwtally.region("name")
        @classmethod
        def make(cls):
            return cls

    assert Owner().make() is Owner
    assert pickle.loads(pickle.dumps(hwtally.region("name", 4))).items == 4


def test_a_decorated_generator_takes_send_throw_and_close():
    seen = []

    @hwtally.region("name")
    def generator():
        try:
            seen.append((yield 1))
            yield 2
        except KeyError:
            return "caught"
        finally:
            seen.append("end")

    steps = generator()
    assert (next(steps), steps.send("sent")) == (1, 2)
    assert pytest.raises(StopIteration, steps.throw, KeyError()).value.value == "caught"
    steps = generator()
    next(steps), steps.close()
    assert seen == ["sent", "end", "end"]


def test_decorated_tasks_and_streams_are_cancelled_and_closed():
    seen = []

    @hwtally.region("name")
    async def stream():
        try:
            seen.append((yield 1))
            yield 2
        except KeyError:
            yield "caught"
        finally:
            await asyncio.sleep(0)
            seen.append("end")

    async def main():
        asyncio.get_running_loop().set_exception_handler(lambda _, context: seen.append(context))
        task = asyncio.ensure_future(hwtally.region("name")(asyncio.sleep)(600))
        steps = stream()
        assert (await steps.asend(None), await steps.asend("sent")) == (1, 2)
        assert await steps.athrow(KeyError()) == "caught"
        await steps.aclose()
        await asyncio.sleep(0)
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task
        assert task.cancelled()
        await left_for_the_loop.asend(None)

    left_for_the_loop = stream()
    asyncio.run(main())
    assert seen == ["sent", "end", "end"]


WORKERS = """
    import concurrent.futures, hwtally, multiprocessing, os, sys

    def job(name):
        with hwtally.region(name):
            touch(5000)

    def leave():
        job("leaves")
        os._exit(3)

    def never_return(ready):
        job("terminated")
        ready.send(True)
        sum(range(2**62))  # one call, in which Python handles no signal

    if __name__ == "__main__":
        context = multiprocessing.get_context(sys.argv[1])
        with hwtally.region("main"):
            with context.Pool(2) as pool:
                pool.map(job, ["pool"] * 4, chunksize=1)
            with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
                pool.submit(job, "executor").result()
            here, there = context.Pipe()
            workers = [context.Process(target=leave)]
            workers.append(context.Process(target=never_return, args=[there]))
            [worker.start() for worker in workers]
            here.recv()
            workers[1].terminate()
            [worker.join() for worker in workers]
        assert [worker.exitcode for worker in workers] == [3, -15]
    """


def calls_and_jobs(rows):
    return {name: (calls, faults // 5) for name, (calls, _, faults) in summary(rows).items()}


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_every_worker_reports(method):
    options = "--regions", "-e", "page-faults", "--json", "out.json"
    run(HWTALLY, "stat", *options, sys.executable, write("app.py", TOUCH, WORKERS), method)
    results = hwtally.read_results("out.json")
    found = calls_and_jobs(row for row in results if row["kind"] == "region")
    assert found.pop("main")[0] == 1
    assert found == {"pool": (4, 4), "executor": (1, 1), "leaves": (1, 1), "terminated": (1, 1)}
    # multiprocessing's resource tracker outlives the program.
    assert [warning for warning in results.warnings if "left the process" not in warning] == []


def test_each_worker_saves_its_own_file():
    variables = {"HWTALLY_JSON": "out.%p.json", "HWTALLY_EVENTS": "page-faults"}
    run(sys.executable, write("app.py", TOUCH, WORKERS), "fork", **variables)
    run(HWTALLY, "report", "--json", "all.json", *glob.glob("out.*.json"))
    assert calls_and_jobs(hwtally.read_results("all.json"))["pool"] == (4, 4)


def test_regions_that_are_off_change_nothing_in_a_worker():
    python(
        """
        import hwtally, multiprocessing, os
        def state():
            with hwtally.region("name"):
                return len(os.listdir("/proc/self/task")), type(os._exit) is type(len)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply(state) == (1, True)
        """
    )


def test_the_wrapped_exit_can_be_sent_to_a_worker():
    program = """
        import hwtally, os, pickle
        with hwtally.region("name"):
            assert type(os._exit) is not type(len)
        pickle.loads(pickle.dumps(os._exit))(3)
        """
    python(program, status=3, HWTALLY_JSON="out.json", HWTALLY_EVENTS="page-faults")
    assert list(summary(hwtally.read_results("out.json"))) == ["name"]


TERMINATED = """
    import multiprocessing, signal, time

    def work_and_terminate():
        with hwtally.region("name"):
            pass
        work()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(60)

    worker = multiprocessing.get_context("fork").Process(target=work_and_terminate)
    worker.start()
    worker.join()
    assert worker.exitcode == -signal.SIGTERM
    """


@pytest.mark.parametrize("has_child", [False, True])
def test_sigterm_ends_a_worker_that_reused_its_descriptors_and_touches_no_file(has_child):
    program = f"""
        import hwtally, os, warnings
        warnings.simplefilter("ignore")
        def work():
            reader, writer = os.pipe()
            if {has_child} and os.fork() == 0:
                os.close(writer)
                os._exit(len(os.read(reader, 1)))
            data = os.open("data", os.O_RDWR)
            for number in set(range(3, 64)) - {{writer}}:
                os.dup2(data, number)
        """
    write("data", "text")
    python(program, TERMINATED, HWTALLY_JSON="out.json")
    with open("data") as data:
        assert data.read() == "text"


def test_sigterm_ends_a_worker_whose_report_blocks():
    program = """
        import hwtally, os
        os.mkfifo("unread")
        def work():
            pass
        """
    python(program, TERMINATED, HWTALLY_JSON="unread")
