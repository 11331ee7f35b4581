"""The exceptions whose messages are shown to users."""

from linreg.core.messages import Text


class LinregError(Exception):
    """Invalid input or an exceeded limit.

    Args:
        message: Names the cause and the remedy. `str(error)` renders it.
    """

    def __init__(self, message: Text) -> None:
        super().__init__(message)
        self.message = message


class UnknownOptionError(LinregError, TypeError):
    """A keyword argument that the function or the solver does not accept."""


class ServerBusyError(BaseException):
    """A shared server's refusal of work for now.

    It is not an Exception, so that no handler can report it as a damaged file or cache a fallback for it.

    Args:
        message: Names the cause and the remedy. `str(error)` renders it.
    """

    def __init__(self, message: Text) -> None:
        super().__init__(message)
        self.message = message
