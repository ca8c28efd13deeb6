"""The failure of a cluster, as against that of the work it was given."""


class ClusterError(Exception):
    """Workers could not be started, reached or kept alive. The message is meant for the user."""
