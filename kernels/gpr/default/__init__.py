"""The default method: whiten the lines, focus them in 3-D at every wave speed, then judge each focus with a model."""
