import os

# Set before numba and the BLAS libraries load; subprocesses inherit them.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.fixtures"]
