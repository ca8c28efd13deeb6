"""Ichnos: species from ink tracking cards, and turtle nests from radar."""
