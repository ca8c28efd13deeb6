"""Vertebrate prints on ink cards, in millimetres."""
