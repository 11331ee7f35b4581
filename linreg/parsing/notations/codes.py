"""Column names that say that a column's digits are codes, such as postcodes, and not amounts."""

import re

_CODE_NAME = re.compile(
    r"(?:.* )?(?:zip ?(?:code|5)?|post(?:al)? ?(?:code|kod|nummer|nr|number)|postal|postleitzahl|plz|cep"
    r"|pin ?code|c[oó]d(?:e|igo|ice) postale?|kod pocztowy|psč|postinumero|fips"
    r"|(?P<phone>(?:tele|cell ?)?phone|tel|tel[eé]fon[eo]?(?:nummer)?|téléphone|fax|mobile(?= n))"
    r"|sku|upc|ean(?: ?13)?|gtin|isbn(?: ?1[03])?|bar ?code|ssn|artikelnummer|artikelnr"
    r"|(?:area|product|item|article|stock|part|account|invoice|serial)(?= (?:code|no|nr|num|number)$))"
    r"(?: (?:code|no|nr|num|number))?"
    r"|.*(?:邮编|邮政编码|郵便番号|电话|電話番号|手机号)|(?:почтовый индекс|телефон)"
)
_WORD_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
# Shorter integers under such a name are answers or counts, or under `phone` the amount of a bill.
_MIN_CODE_DIGITS, _MIN_PHONE_DIGITS = 3, 7


def split_name_words(name: str) -> str:
    """Return the words of `name` in lower case, separated by single spaces: `StoreNo.` gives `store no`."""
    return _WORD_BOUNDARY.sub(" ", name.replace("#", " no ")).strip().casefold()


def is_plain_id_name(name: str) -> bool:
    """Return whether the last word of `name` is ID. Such a column is no input, whatever its type."""
    return split_name_words(name).rpartition(" ")[2] in ("id", "pid")


def is_code_name(name: str, digit_count: int = _MIN_PHONE_DIGITS) -> bool:
    """Return whether `name` makes integers of `digit_count` digits postcodes, phone or article numbers."""
    match = _CODE_NAME.fullmatch(split_name_words(name))
    return match is not None and digit_count >= (_MIN_PHONE_DIGITS if match["phone"] else _MIN_CODE_DIGITS)
