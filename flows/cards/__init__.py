"""From scans to island tallies."""
