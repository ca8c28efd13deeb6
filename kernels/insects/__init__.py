"""Insect tracks on ink cards, in millimetres."""
