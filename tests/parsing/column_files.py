"""Files with one column under test, beside an index column `i`."""

from linreg import read


def build_column_file(cells, name="v"):
    """Return the bytes of a tab-separated file with `cells` in the column `name`."""
    return "\n".join([f"i\t{name}", *(f"{index}\t{cell}" for index, cell in enumerate(cells))]).encode()


def read_column(cells):
    """Return the Series that `read` parses from `cells`."""
    return read(build_column_file(cells)).frame["v"]
