"""Touches 1,000 fresh pages and counts the faults, calling the C API through ctypes.

The argument is the path of the shared library, if the system would not find it by name.
"""

import ctypes
import mmap
import sys
from ctypes import POINTER, c_char, c_char_p, c_double, c_int32, c_size_t
from ctypes import c_uint16, c_uint32, c_uint64, c_void_p

LIBRARY_NAME = "libhwtally.1.dylib" if sys.platform == "darwin" else "libhwtally.so.1"
SCOPE_PROCESS = 1
UNAVAILABLE = 0


class Error(ctypes.Structure):
    _fields_ = [
        ("code", c_int32),
        ("system_error", c_int32),
        ("cause", c_char * 504),
        ("remedy", c_char * 256),
    ]


class Options(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("backend", c_uint32),
        ("scope", c_uint32),
        ("flags", c_uint32),
        ("read_method", c_uint32),
        ("kperf_path", c_char_p),
        ("kperfdata_path", c_char_p),
        ("database_path", c_char_p),
    ]


class Snapshot(ctypes.Structure):
    _fields_ = [("opaque", c_uint64 * 448)]


class Value(ctypes.Structure):
    _fields_ = [
        ("count", c_uint64),
        ("efficiency_count", c_uint64),
        ("coverage", c_double),
        ("status", c_uint32),
        ("modes", c_uint16),
        ("has_core_split", c_uint16),
        ("reason", c_char_p),
        ("remedy", c_char_p),
    ]


def load(path: str) -> ctypes.CDLL:
    lib = ctypes.CDLL(path)
    error, snapshot = POINTER(Error), POINTER(Snapshot)
    lib.hwtally_open.argtypes = [POINTER(c_void_p), c_char_p, POINTER(Options), error]
    lib.hwtally_start.argtypes = [c_void_p, error]
    lib.hwtally_read.argtypes = [c_void_p, snapshot]
    lib.hwtally_delta.argtypes = [c_void_p, snapshot, snapshot, POINTER(Value), c_size_t, error]
    lib.hwtally_close.argtypes = [c_void_p]
    lib.hwtally_close.restype = None
    lib.hwtally_status_name.argtypes = [c_uint32]
    lib.hwtally_status_name.restype = c_char_p
    return lib


def failure(cause: bytes, remedy: bytes) -> SystemExit:
    return SystemExit(f"{cause.decode()}; {remedy.decode()}")


def count_faults(lib: ctypes.CDLL, counters: c_void_p, pages: int) -> Value:
    before, after, faults, error = Snapshot(), Snapshot(), Value(), Error()
    with mmap.mmap(-1, pages * mmap.PAGESIZE, mmap.MAP_PRIVATE) as memory:
        if sys.platform == "linux":
            memory.madvise(mmap.MADV_NOHUGEPAGE)  # one huge page would stand for hundreds
        lib.hwtally_read(counters, before)
        for offset in range(0, len(memory), mmap.PAGESIZE):
            memory[offset] = 1
        lib.hwtally_read(counters, after)

    if lib.hwtally_delta(counters, before, after, faults, 1, error):
        raise failure(error.cause, error.remedy)
    if faults.status == UNAVAILABLE:
        raise failure(faults.reason, faults.remedy)
    return faults


def main() -> None:
    lib = load(sys.argv[1] if len(sys.argv) > 1 else LIBRARY_NAME)
    # macOS counts no faults for a thread.
    options = Options(size=ctypes.sizeof(Options), scope=SCOPE_PROCESS)
    counters, error = c_void_p(), Error()
    try:
        code = lib.hwtally_open(counters, b"page-faults", options, error)
        if code or lib.hwtally_start(counters, error):
            raise failure(error.cause, error.remedy)
        count_faults(lib, counters, 1000)  # a rehearsal takes the interpreter's own faults
        faults = count_faults(lib, counters, 1000)
        print(f"{faults.count} page faults, {lib.hwtally_status_name(faults.status).decode()}")
    finally:
        lib.hwtally_close(counters)


if __name__ == "__main__":
    main()
