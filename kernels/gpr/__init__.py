"""Buried targets in radar lines, in metres and nanoseconds."""
