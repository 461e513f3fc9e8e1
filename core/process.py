"""Set-up for a process that StereoStyle owns. It must run before numpy and torch load."""

import ctypes
import gc
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# Kept blocks larger than HD's would fragment the heap. glibc before 2.35 refuses that size, and keeps the one before.
_MALLOC = (_M_MMAP_THRESHOLD, 32 << 20), (_M_MMAP_THRESHOLD, 60 << 20), (_M_TRIM_THRESHOLD, 1 << 30), (_M_ARENA_MAX, 1)


def tune_process() -> None:
    # Page faults on fresh frame-sized tensors are costly, so freed memory is kept, and taken in huge pages.
    if platform.libc_ver()[0] == "glibc":
        for setting, value in _MALLOC:
            ctypes.CDLL(None).mallopt(setting, value)
    # Importing torch would set off several full collections, which find nothing.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    # Spinning between operations starves the threads that read and write.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # numpy gets only tiny matrices, after each of which its threads would spin for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
