"""Turn a column's texts into numbers, truth values or words, without guessing."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse, repeat
from typing import NoReturn

import numpy as np
import pandas as pd

from mlbook.core.arrays import Data, Indices

_GAP_WORDS = "? NA na <NA> N/A N/a n/a #N/A NaN NAN nan NULL Null null"
GAPS = frozenset(["", *_GAP_WORDS.split()])
_FLAGS = {"true", "false"}
_SPACERS = " '\u2019\u00a0\u2009\u202f"
GROUPING = {".": "," + _SPACERS, ",": "." + _SPACERS}  # by decimal mark
_MINUS = "\u2212\u2013"  # the minus sign, and the dash that stands in for it
MOST_CATEGORIES = 50  # a column with more distinct texts is free text
MOST_BANDS = 20  # a few values such as 1, 2 and 3+ are bands, not measurements
MOST_DOSES = 5  # so few amounts, such as 24h and 48h, are categories if they recur
FEW = 3  # more kinds of word than this are not units or marks for a gap
ENOUGH_TEXTS = 500  # distinct cells enough to show whether a column is of numbers


def _pattern(decimal: str) -> str:
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{GROUPING[decimal]}]\d{{3}})+{lakhs}|\d+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    return rf"[-+{_MINUS}]?(?:{digits}(?:[eE][-+{_MINUS}]?\d+)?|(?i:inf|infinity))"


NUMBER = re.compile("|".join(map(_pattern, GROUPING)))
_FITS = {mark: re.compile(_pattern(mark)).fullmatch for mark in GROUPING}
# A number with a currency, a unit or an accountant's brackets; not a rank or an hour.
_AMOUNT = re.compile(
    r"[-(]?(?:[A-Z]{0,2}[$£€¥₹]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|kr\.?)?\s?"
    rf"(?:{NUMBER.pattern})(?:\)|D[-+]\d+|(?<!\.)\s?(?!(?i:st|nd|rd|th|am|pm)$|[A-Z][a-z]{2})"
    r"[^\s\d.,:;+_-][^\s\d]{0,11}(?:(?<=m)[23])?)?"
)
_CODE = re.compile(r"[A-Za-z]?\d+[A-Fa-f]?")  # 135, 136A and c137 are identifiers
_BAND = re.compile(r"([<>≤≥]=? ?)?\d+(\+|-\d+| or \w+)?")


def decimal_mark(columns: Iterable[Collection[str]]) -> str | None:
    """Return the mark of the first column of numbers that fits only one, if any."""
    for cells in columns:
        numbers = [*filter(NUMBER.fullmatch, cells)]
        fits = [mark for mark in GROUPING if all(map(_FITS[mark], numbers))]
        if len(fits) == 1 and 2 * len(numbers) >= len(cells):
            return fits[0]
    return None


def _clash(texts: Iterable[str], keys: Iterable[object]) -> str:
    """Quote the first two different texts that have the same key, if there are any."""
    first: dict[object, str] = {}
    pairs = (
        (first.setdefault(k, text), text) for text, k in zip(texts, keys, strict=True)
    )
    return next((f"{a!r}, {b!r}" for a, b in pairs if a != b), "")


def may_be_codes(texts: Collection[str]) -> str:
    """Quote two spellings of one number, such as 07 and 7, or sections 1.1 and 1.10."""
    cents = re.search(r"[.,]0\d", " ".join(texts))  # then 1.10 is no section
    padding = r"^0+(?=\d)" if cents else r"^0+(?=\d)|(?<=[.,][1-9])0+$"
    return _clash(texts, map(re.compile(padding).sub, repeat(""), texts))


def are_plain(sample: Collection[str], mark: str | None, complete: bool) -> bool:
    """Whether pandas may parse a column: plain numbers, too varied to be codes."""
    plain = re.compile(rf"-?(0|[1-9]\d*)([{mark or '#'}]\d+)?([eE][-+]?\d+)?")
    enough = len(sample) > (0 if complete else MOST_CATEGORIES)
    return enough and all(map(plain.fullmatch, sample)) and not may_be_codes(sample)


def has_word(sample: Iterable[str]) -> bool:
    """Whether pandas will leave a column as text."""
    return any(w.lower() not in _FLAGS for w in filterfalse(NUMBER.fullmatch, sample))


def _are_numbers(texts: list[str], N: int) -> bool:
    """Whether N cells with these texts are meant as numbers, even if spoilt."""
    words = [*filterfalse(NUMBER.fullmatch, texts)]
    K, n = len(texts), len(texts) - len(words)
    shapes = len({re.sub(r"[-\d.,]", "", word) for word in words})
    bands = K <= MOST_BANDS and all(map(_BAND.fullmatch, texts))
    codes = (n and all(map(_CODE.fullmatch, texts))) or (
        shapes > FEW and 4 * n <= 3 * K
    )
    if words and (bands or codes):
        return False
    doses = K <= MOST_DOSES and 5 * K <= N
    amounts = 2 * len([*filter(_AMOUNT.fullmatch, words)]) > K and not doses
    return amounts or 2 * n >= K or (n >= FEW and 5 * n >= K)


@dataclass
class Column:
    """A column's cells as `texts[codes]`, with -1 for a gap, and the line of each."""

    name: str
    texts: pd.Series
    codes: Indices
    lines: Sequence[int]

    def values(
        self, mark: str | None, sep: str, asked: bool, lower: bool | None
    ) -> Data:
        """Return a value for each text; `asked` says that the reader gave the mark."""
        if not _are_numbers(self.texts[:ENOUGH_TEXTS].tolist(), len(self.codes)):
            return self._words(lower)
        texts = self.texts.tolist()
        commas_only_separate = sep == "," and "," not in "".join(texts)
        mark = mark or decimal_mark([texts]) or ("." if commas_only_separate else None)
        self._require_numbers(texts, mark or ".")
        if not asked:
            self._require_one_meaning(texts, mark)
        return self._numbers("\n".join(texts).lower(), mark or ".")

    def _refuse(self, cause: str) -> NoReturn:
        cure = f"text=[{self.name!r}] keeps the column as typed."
        raise ValueError(f"Column {self.name!r} {cause}; {cure}")

    def _require_numbers(self, texts: list[str], mark: str) -> None:
        if bad := [*filterfalse(_FITS[mark], texts)]:
            cell = next(filterfalse(NUMBER.fullmatch, bad), bad[0])
            line = self.lines[self.codes.tolist().index(texts.index(cell))]
            if NUMBER.fullmatch(cell):
                raise ValueError(
                    f"The file has decimal {'points' if mark == '.' else 'commas'}, "
                    f"but column {self.name!r} has {cell!r} on line {line}. Mend the "
                    "file, or pass decimal= or text=."
                )
            self._refuse(
                f"holds numbers, but line {line} has {cell!r}. Pass missing=[{cell!r}] "
                "if that marks a gap, or skip_rows= if the table starts further down"
            )

    def _require_one_meaning(self, texts: list[str], mark: str | None) -> None:
        joined = "\n".join(texts)
        # 1,234 among 1.5 and 2.25 may be a slip, unless 1,234.5 is there too.
        slip = mark and mark in joined and not re.search(r"[.,]\d+[.,]", joined)
        marks = GROUPING[mark][0] * bool(slip) if mark else ".,"
        if odd := [text for m in marks for text in texts if m in text]:
            self._refuse(
                f"is in doubt: the mark in {odd[0]!r} may be a decimal mark or may "
                'group thousands. Pass decimal="." or decimal=","'
            )
        if pair := may_be_codes(texts):
            self._refuse(
                f"has {pair}, which are one number but may be two codes. Pass "
                f'decimal="{mark or "."}" to read them as numbers'
            )

    def _numbers(self, joined: str, mark: str) -> Data:
        plain = joined.translate(str.maketrans(_MINUS + mark, "--.", GROUPING[mark]))
        values, whole = np.array(plain.split(), float), not re.search("[.ei]", plain)
        if whole and self.codes.min() >= 0 and np.abs(values).max() < 2**63:
            return np.array(plain.split(), np.int64)
        if (np.abs(values) >= (2**53 if whole else np.inf)).sum() > plain.count("inf"):
            self._refuse("has numbers too large or too long to hold exactly")
        return values

    def _words(self, lower: bool | None) -> Data:
        words = self.texts.str.replace("\u00a0", " ")
        if len(words) <= MOST_CATEGORIES:
            folded = [word.lower() for word in words]
            if set(folded) <= _FLAGS:
                flags = pd.array([word == "true" for word in folded], "boolean")
                return flags if self.codes.min() < 0 else flags.to_numpy(bool)
            if lower is None and (pair := _clash(words, folded)):
                self._refuse(
                    f"has {pair}, which differ only in letter case. Pass lower=True "
                    "if they are the same, or lower=False if not"
                )
        return (words.str.lower() if lower else words).values
