"""A pseudo-locale, and a table with no English in it. Any Latin word in their output bypassed the catalog."""

import gettext
import re

import numpy as np
import pandas as pd

from linreg.core.languages import Language

_PSEUDO_LETTERS = {code: 0xA000 + code for code in range(128) if chr(code).isalpha()}  # Yi syllables
PSEUDO_LETTER = re.compile("[\ua000-\ua07f]")
# Function names in terms, levels that name coefficients, symbols, units and the names of formats.
UNTRANSLATED_WORDS = {
    "log",
    "weekday",
    "linreg",
    "csv",
    "utf",
    "none",
    "English",
    "Excel",
    "HTML",
    "LaTeX",
    "Word",
}


class PseudoTranslations(gettext.NullTranslations):
    """Replaces each letter outside the placeholders."""

    def gettext(self, message):
        parts = re.split(r"(\{\{|\}\}|\{[^{}]*\})", message)
        parts[::2] = (part.translate(_PSEUDO_LETTERS) for part in parts[::2])
        return "".join(parts)

    def ngettext(self, singular, plural, count):
        return self.gettext(plural)

    def pgettext(self, context, message):
        return self.gettext(message)


PSEUDO_LANGUAGE = Language(PseudoTranslations(), "zh")


def find_english_words(texts):
    """Return each Latin word of three or more letters in `texts`, with a text that has it."""
    texts = (re.sub(r"\w+\([^()]*\)\[\w+\]", "", text) for text in texts)  # weekday(date)[Monday]
    return {
        word: text[:200]
        for text in texts
        for word in re.findall(r"[A-Za-z]{3,}", text)
        if word not in UNTRANSLATED_WORDS
    }


def generate_listings_csv(row_count=80):
    """Return a messy CSV file, which gives a receipt, a caution, findings and rows to predict."""
    generator = np.random.default_rng(3)
    area = generator.uniform(40, 200, row_count).round()
    district = generator.choice(["东城", "西城", "南城"], row_count)
    price = 50 + 0.03 * area**2 + 40 * (district == "东城") + generator.normal(0, 10, row_count)
    frame = pd.DataFrame(
        {
            "面积": area,
            "区域": district,
            "日期": [f"{day:02}/{month:02}/2026" for day, month in generator.integers(1, 13, (row_count, 2))],
            "价格": price.round(1),
        }
    )
    frame.loc[5, "面积"] = frame.loc[[7, 9], "价格"] = np.nan
    frame.loc[9, ["面积", "区域"]] = 900, "北城"
    return frame.to_csv(index=False).encode()
