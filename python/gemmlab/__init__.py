"""Checks matrix-multiply kernels, and times the right ones beside the vendor's library.

    >>> import gemmlab
    >>> gemmlab.run(kernel="mine.cu", n=256, device="cpu")

The verdict, the timer and the planner are those of the `gemmlab` command, which does the work.
"""

from gemmlab.bench import Bench, assert_right, check, run
from gemmlab.results import Result, Results
from gemmlab.runner import InputError

__all__ = ["Bench", "InputError", "Result", "Results", "assert_right", "check", "run"]
