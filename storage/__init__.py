"""The archive, and readers of the files that people bring."""
