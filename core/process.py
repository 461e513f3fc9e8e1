"""Set-up for a process that StereoStyle owns. It must run before torch loads."""

import os


def tune_process() -> None:
    # Page faults on fresh frame-sized tensors otherwise take a third of the time.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    # Spinning between operations starves the threads that read and write.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
