"""The one failure of the kernels that is the data's doing."""


class CannotFitError(ValueError):
    """The data cannot support what was asked; the message says what is lacking."""
