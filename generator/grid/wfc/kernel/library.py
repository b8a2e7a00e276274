"""Finds and loads the compiled kernel."""

import ctypes
import os
from ctypes import POINTER, c_int64, c_void_p
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent
# A clone may hold a library that was built from an older search.c.
_REVISION = 2


class State(ctypes.Structure):
    """All that the kernel reads and writes. search.c says what each field is."""

    _fields_ = [
        *((name, c_int64) for name in ("cells", "links", "words")),
        *((name, c_void_p) for name in ("beyond", "unions")),
        ("digit_bits", c_int64),
        *((name, c_void_p) for name in ("chances", "memo")),
        ("memo_slots", c_int64),
        ("options", c_void_p),
        ("queue", c_void_p),
        ("queue_size", c_int64),
        *((name, c_void_p) for name in ("is_queued", "trail_cells", "trail_options")),
        ("trail_length", c_int64),
        ("last_narrowing", c_void_p),
        ("narrowing", c_int64),
        *((name, c_void_p) for name in ("running_sums", "twister")),
        *((name, c_int64) for name in ("front", "choice", "conflict")),
    ]


def kernel() -> ctypes.CDLL | None:
    """The kernel, or None if there is none that runs here or `UNDERCROFT_KERNEL` is "off"."""
    return None if _is_turned_off() else _loaded(_FOLDER)


def kernel_status() -> str:
    """A sentence on what searches grids."""
    if kernel():
        return "Grids are searched by the compiled kernel."
    reason = "UNDERCROFT_KERNEL is off" if _is_turned_off() else "there is no compiled kernel for this system"
    return f"Grids are searched in Python, since {reason}."


def _is_turned_off() -> bool:
    return os.environ.get("UNDERCROFT_KERNEL", "").lower() == "off"


@cache
def _loaded(folder: Path) -> ctypes.CDLL | None:
    for path in sorted(folder.glob("compiled.*")):
        try:
            library = ctypes.CDLL(str(path))
        except OSError:
            # It was built for another system, or this one forbids loading it.
            continue
        library.revision.restype = c_int64
        if library.revision() == _REVISION:
            for function in (library.spread, library.scan, library.count_decided, library.undo):
                function.argtypes, function.restype = (POINTER(State), c_int64), c_int64
            library.list_variants.argtypes = POINTER(State), c_void_p
            library.undo.restype = library.list_variants.restype = None
            return library
    return None
