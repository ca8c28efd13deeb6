"""Where graphs run: in this process, on local workers, in a batch queue, or on a given scheduler."""
