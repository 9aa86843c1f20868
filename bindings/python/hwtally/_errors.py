"""The exception, and the library's advice in Python's terms."""

from __future__ import annotations

import re

_PYTHON_TERMS = {
    "HWTALLY_ALLOW_MULTIPLEX": "allow_multiplex=True",
    "HWTALLY_BACKEND_AUTO": 'backend="auto"',
    "HWTALLY_REGION": "a with statement",
    "HWTALLY_SCOPE_PROCESS": 'scope="process"',
    "NULL": "None",
    "hwtally_describe": "Value.native",
    "hwtally_end_items": "hwtally.region",
    "hwtally_read": "read()",
    "hwtally_regions_enable": "hwtally.regions.enable()",
    "hwtally_start": "start()",
}
_C_TERM = re.compile(rf"\b({'|'.join(_PYTHON_TERMS)})\b")


class Error(Exception):
    """Something could not be counted, read or saved.

    Attributes:
        code: The kind of failure, such as "no-pmu", "permission" or "unknown-event".
        cause: What went wrong.
        remedy: What to do about it.
        errno: The system's error behind it, or None.
    """

    __module__ = "hwtally"

    def __init__(self, code: str, cause: str, remedy: str, errno: int | None = None) -> None:
        super().__init__(code, cause, remedy, errno)
        self.code = code
        self.cause = cause
        self.remedy = remedy
        self.errno = errno

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}"


def in_python_terms(remedy: str) -> str:
    return _C_TERM.sub(lambda found: _PYTHON_TERMS[found[0]], remedy)


def error_from_c(code: str, cause: str, remedy: str, errno: int) -> Error:
    return Error(code, cause, in_python_terms(remedy), errno or None)
