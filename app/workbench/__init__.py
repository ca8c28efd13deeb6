"""The workbench: a local web application over the same flows as the command line."""
