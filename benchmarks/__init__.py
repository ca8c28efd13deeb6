"""Speed and memory, beside what a capable user would write instead. Run ``python -m benchmarks --help``."""

import os

# Before numpy loads: idle BLAS threads spin, and would be counted as CPU time.
os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
