"""Simulated cards and radar grids, with their truth."""
