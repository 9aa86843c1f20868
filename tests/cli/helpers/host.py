"""What the real machine offers the tests, found without asking hwtally."""

import contextlib
import ctypes
import fcntl
import os
import pathlib
import platform
import pty
import resource
import struct
import subprocess
import sys
import termios
import time

import pytest

import support

IS_LINUX = sys.platform == "linux" and not support.MAC_ON_MODEL
IS_ROOT = os.geteuid() == 0
NOBODY = 65534
HARDWARE, SOFTWARE = 0, 1

# How much the faults of a small program's start-up vary from run to run.
FAULT_NOISE = 25 if IS_LINUX else 200


def perf_event_opens(kind, pid=0, cpu=-1):
    """Tries the first event of a kind, cycles or cpu-clock, in user mode."""
    call = {"x86_64": 298, "aarch64": 241}.get(platform.machine())
    if not IS_LINUX or not call:
        return False
    disabled_and_user_only = 0b1100001
    attr = struct.pack("IIQQQQQ16x", kind, 64, 0, 0, 0, 0, disabled_and_user_only)
    fd = ctypes.CDLL(None).syscall(call, attr, pid, cpu, -1, ctypes.c_ulong(0))
    if fd >= 0:
        os.close(fd)
    return fd >= 0


def mac_has_counters():
    value, size = ctypes.c_uint32(), ctypes.c_size_t(4)
    sysctl = ctypes.CDLL(None).sysctlbyname
    failed = sysctl(b"kern.hv_vmm_present", ctypes.byref(value), ctypes.byref(size), None, None)
    return not failed and not value.value


def needs(is_met, what):
    return pytest.mark.skipif(not is_met, reason=f"needs {what}")


HAS_PERF_EVENT = perf_event_opens(SOFTWARE)
HAS_PMU = perf_event_opens(HARDWARE) if IS_LINUX else mac_has_counters()
needs_linux = needs(IS_LINUX, "Linux")
needs_mac = needs(not IS_LINUX, "a Mac")
needs_root = needs(IS_ROOT, "root")
needs_perf_event = needs(HAS_PERF_EVENT, "Linux's perf_event")
needs_whole_machine = needs(perf_event_opens(SOFTWARE, -1, 0), "leave to count every CPU")
needs_no_sanitizer = needs(not support.IS_SANITIZED, "a build without a sanitizer's memory")

# A Mac cannot rule out a lost child unless it traces, nor keep a thread's faults from the others'.
STATUS_WITH_CHILDREN = STATUS_WITH_THREADS = "exact" if IS_LINUX else "estimated"

# No system counts this, with or without a PMU.
UNCOUNTABLE = "energy" if IS_LINUX else "cpu-migrations"


class Unprivileged(support.Command):
    def start(self, *arguments, **options):
        if IS_ROOT:
            options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        return super().start(*arguments, **options)


def workload(steps=""):
    """A command with known counts; workload.c lists the steps."""
    return [support.WORKLOAD, *steps.split()]


def shell(script):
    """A shell command, in which $0 is the workload."""
    return ["sh", "-c", script, support.WORKLOAD]


def numbered_runs(script):
    """The same, with $n counting its runs from 1."""
    pathlib.Path("run").write_text("0\n")
    return shell(f"read n <run; n=$((n + 1)); echo $n >run; {script}")


def value_of(measurement, event="page-faults"):
    return measurement["events"][event]["value"]


def near(faults):
    return pytest.approx(faults, abs=FAULT_NOISE)


def wait_until(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.005)


def wait_for(path):
    wait_until(pathlib.Path(path).exists)


def limit(name, soft, hard=None):
    """A preexec_fn that lowers a resource limit."""
    return lambda: resource.setrlimit(name, (soft, hard or resource.getrlimit(name)[1]))


@contextlib.contextmanager
def running(process):
    """Kills the process at the end, so that a failed test does not wait for it."""
    with process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def waiting_threads(count, steps=""):
    """A Linux process whose threads all exist, and take their steps once the file go does."""
    with running(subprocess.Popen(workload(f"threads={count} await=go {steps}"))) as process:
        wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) == count + 1)
        yield process


class Terminal:
    """Runs the command in the foreground of a terminal of its own."""

    def __init__(self, command, *arguments, env=None, columns=80):
        self.keyboard, screen = pty.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.process = command.start(
            *arguments,
            env={"TERM": "xterm", **(env or {})},
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(screen)

    def press_ctrl_c(self):
        os.write(self.keyboard, b"\x03")

    def finish(self, status=0):
        """Returns all that was shown."""
        shown = b""
        # Linux ends a terminal's output with EIO.
        with contextlib.suppress(OSError):
            while chunk := os.read(self.keyboard, 65536):
                shown += chunk
        actual = self.process.wait()
        os.close(self.keyboard)
        assert actual == status, shown
        return shown.decode()


PARANOID = pathlib.Path("/proc/sys/kernel/perf_event_paranoid")


def paranoid_level():
    return int(PARANOID.read_text())
