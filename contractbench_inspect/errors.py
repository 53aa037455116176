"""The one error that a user can mend: a bad argument, a bad task or a missing tool."""


class SetupError(ValueError):
    """Says what is wrong, where, and how to go on."""
