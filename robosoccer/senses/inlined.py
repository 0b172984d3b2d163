"""The decorator for the senses' small kernels. A call, with all its arguments, would cost as much as their work."""

from robosoccer.core.kernel import compiler

inlined = compiler(_nrt=False, forceinline=True)
