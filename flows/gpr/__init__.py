"""From radar lines to ranked spots."""
