"""Every benchmark runs as the command does, and so do the peers that it times."""

from stereostyle.process import tune_process

tune_process()
