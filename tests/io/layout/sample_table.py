"""One small table as CSV text. Its columns sum to 21 and 50."""

from linreg import read

X_VALUES, Y_VALUES = [1, 2, 3, 4, 5, 6], [3, 5, 8, 9, 11, 14]
DATA_ROWS = "1,3\n2,5\n3,8\n4,9\n5,11\n6,14\n"
PLAIN_TABLE = "x,y\n" + DATA_ROWS
NAMED_ROWS = "a,1,3\nb,2,5\nc,3,8\nd,4,9\ne,5,11\nf,6,14\n"


def read_text(text, **overrides):
    """Read `text` as the content of a file, passing `overrides` to `read`."""
    return read(text.encode(), **overrides)
