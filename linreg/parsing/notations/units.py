"""The unit of a number column, such as kg or $, which is removed from its cells."""

import re
from collections import Counter

from linreg.core.names import normalise_name
from linreg.parsing.column_format import ColumnFormat, DecimalMark
from linreg.parsing.conversion import normalise_unit
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.tokens import CURRENCY_PATTERN, MULTIPLIER_PATTERN, allows_decimal_mark

# A multiplier before another unit, as in 12 k€ or 12k sq ft.
_MULTIPLIER_PREFIX_PATTERN = re.compile(
    rf"(?:^| )(?:[kKM] |(?i:[kmbt]|mio|mrd|bn)\.? ?(?:{CURRENCY_PATTERN.pattern})$)"
)
# The end of a name that states a unit: `weight (kg)`, `Area [m2]` or `height_cm`.
_NAMED_UNIT_PATTERN = re.compile(
    r"[(\[](?:in )?([^()\[\]]{1,16})[)\]]$"
    r"|[\W_]([kcm]?m[23]?|[km]?g|lbs?|oz|ft|sq ?ft|m?l|kwh?|mph|kmh|min|sec|h|hours|days|years)$"
)


def infer_unit(
    name: str, training_format: ColumnFormat | None, statistics: FormatStatistics, decimal: DecimalMark
) -> tuple[str, int]:
    """Return the unit of the column `name`, and the number of cells that are readable with it or with none.

    With a unit in `training_format`, only the unitless cells are counted: the count is then unused.
    """
    unit_counts: Counter[str] = Counter()
    first_spellings: dict[str, str] = {}
    for (style, unit), count in statistics.number_counts.items():
        if allows_decimal_mark(style, decimal):
            unit_counts[first_spellings.setdefault(normalise_unit(unit), unit)] += count
    unitless_count = unit_counts.pop("", 0)
    if training_format and training_format.unit and unit_counts:
        return training_format.unit, unitless_count
    if not unit_counts:
        return "", unitless_count
    unit, count = unit_counts.most_common(1)[0]
    unit_key, name_key = normalise_name(unit), normalise_name(name)
    name_words = "".join(character if character.isalnum() else " " for character in name_key).split()
    is_in_name = unit_key in name_words
    is_multiplier = MULTIPLIER_PATTERN.search(unit) or _MULTIPLIER_PREFIX_PATTERN.search(unit)
    # In new cases 12k is not 12, unless the column's name states the unit, as `price (k)` does.
    if training_format and is_multiplier and (not is_in_name or unit_key == name_key):
        return "", unitless_count
    # Nor is 12 lb a value of `weight (kg)`.
    if training_format and not is_in_name and _contradicts_name(unit, name_key):
        return "", unitless_count
    # A currency, a percent sign or a unit in the column's name applies however few cells have it.
    if is_in_name or unit == "%" or CURRENCY_PATTERN.fullmatch(unit):
        return unit, unitless_count + count
    # 1.2k and 950 are on different scales, so they are never both counted.
    if MULTIPLIER_PATTERN.search(unit):
        return ("", unitless_count) if unitless_count >= count else (unit, 0 if unitless_count else count)
    # Any other unit applies if it is at least as frequent as no unit: 5 kg, 6 kg, 8.
    return (unit, unitless_count + count) if count >= unitless_count else ("", unitless_count)


def _contradicts_name(unit: str, name_key: str) -> bool:
    match = _NAMED_UNIT_PATTERN.search(name_key)
    if not match or unit == "%" or CURRENCY_PATTERN.fullmatch(unit):
        return False
    named_unit, cell_unit = (
        normalise_unit(re.sub(r"[.^]", "", normalise_name(text).replace("²", "2")))
        for text in (match[1] or match[2], unit)
    )
    return named_unit != cell_unit
