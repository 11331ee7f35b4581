"""The largest files that a shared server accepts, in several shapes."""

import io

import numpy as np
import pandas as pd

from linreg.core import limits


def generate_numbers(rng, row_count, input_count, decimals):
    """Return a table whose target has a curve and an interaction, so that a search finds steps."""
    inputs = rng.uniform(1, 9, (row_count, input_count)).round(decimals)
    first, second, third = inputs[:, :3].T
    target = first**2 + second * third + inputs.mean(axis=1) + rng.normal(0, 2, row_count)
    table = pd.DataFrame(inputs if decimals else inputs.astype(int)).add_prefix("x")
    return table.assign(price=target.round(2))


def serialize_csv(table):
    """Return as many whole lines of `table` as the limit on file size allows."""
    content = table.to_csv(index=False).encode()[: limits.FILE_BYTES.shared]
    return content[: content.rindex(b"\n") + 1]


def build_numbers_file(rng):
    return "numbers.csv", serialize_csv(generate_numbers(rng, 220_000, 17, 4))


def build_digits_file(rng):
    """The most cells that a table may have."""
    return "digits.csv", serialize_csv(generate_numbers(rng, limits.TABLE_CELLS.shared // 12, 11, 0))


def build_wide_file(rng):
    return "wide.csv", serialize_csv(generate_numbers(rng, 13_400, 399, 2))


def build_text_file(rng):
    row_count = 270_000
    table = generate_numbers(rng, row_count, 3, 2)
    for name, level_count in (("town", 60), ("agent", 25), ("style", 8)):
        table.insert(0, name, np.char.add(f"{name} ", rng.integers(level_count, size=row_count).astype(str)))
    table.insert(
        0, "remark", [f"Seen on visit {code:x}, à revoir" for code in rng.integers(2**62, size=row_count)]
    )
    return "text.csv", serialize_csv(table)


def build_workbook_file(rng):
    """The most cells that a sheet may have."""
    buffer = io.BytesIO()
    table = generate_numbers(rng, limits.SHEET_CELLS.shared // 10 - 1, 9, 6)
    table.to_excel(buffer, index=False, engine="xlsxwriter")
    return "workbook.xlsx", buffer.getvalue()


def build_parquet_file(rng):
    """The most cells that a table may have, in a much smaller file."""
    table = generate_numbers(rng, limits.TABLE_CELLS.shared // 6, 5, 1)
    return "packed.parquet", table.to_parquet(index=False)


FILE_BUILDERS = {
    "numbers": build_numbers_file,
    "digits": build_digits_file,
    "wide": build_wide_file,
    "text": build_text_file,
    "workbook": build_workbook_file,
    "parquet": build_parquet_file,
}
