"""An error in reading a file that other options can resolve."""

from linreg.core.errors import LinregError
from linreg.core.messages import Text
from linreg.parsing.options import ReadOptions


class UnknownColumnError(LinregError):
    """An override names a column that the table does not have.

    Args:
        message: Names the column.
        valid_options: The options without the overrides of absent columns.
    """

    def __init__(self, message: Text, valid_options: ReadOptions | None = None) -> None:
        super().__init__(message)
        self.valid_options = valid_options or ReadOptions()
