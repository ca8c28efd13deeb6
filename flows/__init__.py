"""The dask graphs that join storage to the kernels."""
