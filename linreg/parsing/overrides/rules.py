"""The inference rules that the option `rules` can turn off or confirm."""

from collections.abc import Mapping
from typing import Literal, get_args

from linreg.core.errors import LinregError
from linreg.core.messages import Message

type ColumnRule = Literal[
    "missing_codes",  # -200 is a missing value
    "number_marks",  # 1.2M, 50 DR, 16 p and <30 are numbers
    "thousands_points",  # 1.100 beside 850 is 1100
    "durations",  # 5:47 is a number
    "date_names",  # März 2024 and 2024 Q1 are dates
    "swapped_dates",  # day and month are restored in the dates that a spreadsheet converted
    "local_time",  # a time with a zone keeps its clock, and is not converted to UTC
    "identifiers",  # postcodes are text, and the IDs of groups are no default inputs
]
type Rule = (
    ColumnRule
    | Literal[
        "header_rows",  # a header may have several rows, or follow lines of prose
        "first_table",  # reading stops where a second table starts
        "percent_cells",  # a workbook's percent cells are put on the scale of the others in their column
        "merged_numbers",  # a number that is merged down is repeated
        "empty_formulas",  # a formula with no stored result is a missing value
        "visible_rows",  # a workbook's hidden rows are left out; this rule applies only if it is True
    ]
)
# True confirms a rule, and False turns it off. A rule that is absent applies, with a caution if in doubt.
type RuleSettings = frozendict[str, bool]

COLUMN_RULES: tuple[str, ...] = get_args(ColumnRule.__value__)
RULES: tuple[str, ...] = COLUMN_RULES + get_args(get_args(Rule.__value__)[1])


def parse_rule_settings(value: object, accepted_rules: tuple[str, ...]) -> RuleSettings:
    """Validate `value`, a mapping from `accepted_rules` to True or False. An entry of None is omitted."""
    if value is None or (isinstance(value, Mapping) and not value):
        return frozendict()
    if not isinstance(value, Mapping) or not all(
        rule in accepted_rules and isinstance(setting, bool | None) for rule, setting in value.items()
    ):
        raise LinregError(
            Message(
                "The option rules must map names to True or False, not {value}. The names are {rules}.",
                value=repr(value),
                rules=", ".join(accepted_rules),
            )
        )
    return frozendict({rule: value[rule] for rule in accepted_rules if value.get(rule) is not None})
