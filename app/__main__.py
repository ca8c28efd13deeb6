"""``python -m ichnos``, for systems where scripts are not on the path."""

from ichnos.cli.main import main

if __name__ == "__main__":
    main()
