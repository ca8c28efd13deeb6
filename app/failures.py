"""The failures that call for a message, not a traceback."""

import errno

from ichnos.cluster.errors import ClusterError
from ichnos.kernels.errors import CannotFitError
from ichnos.storage.errors import IchnosError

USERS_FAILURES = (IchnosError, ClusterError, CannotFitError, OSError)


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. The archive is unharmed: free some space, and run the same command to finish."
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    return str(error)
