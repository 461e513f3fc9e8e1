"""The `stereostyle` command."""

import gc
import signal
import sys
from contextlib import closing

from ..errors import StereoStyleError
from ..process import tune_process
from ..progress import tell_scheduler
from .bars import ProgressBars


def main() -> None:
    tune_process()
    from .parser import build_parser

    arguments = build_parser().parse_args()
    # A scheduler's stop then clears partial files away, as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with closing(ProgressBars()) as progress:
            report = arguments.run(arguments, progress)
    except (StereoStyleError, OSError) as error:
        tell_scheduler("fail", error)
        sys.exit(f"stereostyle: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    print(report)
    # Or Python would spend a third of a second collecting torch as it exits.
    gc.freeze()
