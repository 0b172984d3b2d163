"""The decorator for compiled functions of the tick loop."""

from robosoccer.core.kernel import compiler

# Like `kernel`, for a function that makes no array. numba otherwise counts the references to every row that is taken or
# passed on, with atomic instructions, which costs more than many of these functions' own work.
leaf = compiler(_nrt=False)
