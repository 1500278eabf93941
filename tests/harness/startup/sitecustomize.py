"""Python runs this at the start of each process that a test starts. It acts only in `threadkeep dev`'s workers."""

import sys

if "threadkeep_local.zygote" in sys.orig_argv:
    from stopped_clock import StoppedClock

    StoppedClock()
