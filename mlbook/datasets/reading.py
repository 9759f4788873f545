"""Read a reader's own file, as people really save or type one."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike
from typing import IO, Any

import numpy as np
import pandas as pd
import webencodings
from pandas.io.common import get_handle  # type: ignore[import-not-found]

from mlbook.core.messages import listed
from mlbook.core.names import distinct
from mlbook.core.settings import check_count
from mlbook.datasets import cells, layout, rows

TYPE_SAMPLE = 500  # rows enough to tell a column of measurements from one of codes


def _text(path: Any, encoding: str) -> str:
    with get_handle(path, "rb", compression="infer", is_text=False) as opened:
        data = opened.handle.read()
    try:
        unmarked = webencodings.Encoding(encoding, codecs.lookup(encoding))
        text, _ = webencodings.decode(data, unmarked, errors="strict")
        if "\0" in text:
            raise UnicodeError("it holds NUL characters")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"The file is not {encoding} text ({error}). If it is text, pass its "
            "encoding, such as encoding='cp1252' for western Windows or 'utf-16-le'. "
            "If it is a workbook, save it as CSV."
        ) from None
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    text = unicodedata.normalize("NFC", text)
    return text if re.fullmatch(r"\S\n", text[-2:]) else text.rstrip("\n") + "\n"


def _parse(file: io.BytesIO, numeric: list[str], **options: Any) -> pd.DataFrame:
    """Parse the rows; if a column is not of plain numbers after all, do so again."""
    start = file.tell()
    table: pd.DataFrame = pd.read_csv(
        file, keep_default_na=False, low_memory=False, **options
    )
    arrays = {name: table[name].to_numpy() for name in numeric}
    odd = [
        n
        for n, x in arrays.items()
        if x.dtype.kind not in "if" or (abs(x) >= 2**53).any()
    ]
    if not odd:
        return table
    file.seek(start)
    options["dtype"] |= dict.fromkeys(odd, object)
    options["na_values"] |= dict.fromkeys(odd, ())
    return _parse(file, [], **options)


@dataclass
class _Reading:
    """A file's text, the settings found so far, and the doubts that they leave."""

    content: str
    sep: str
    skip: int  # lines above the data
    quotes: bool | None
    gaps: frozenset[str]
    doubts: list[str] = field(default_factory=list)

    def take(self, most: int | None = None, below: int = 0) -> list[rows.Row]:
        """The first rows, or all of them and strictly; never the last `below`."""
        found = rows.split(self.content, self.sep, self.skip, self.quotes, not most)
        return list(islice(found, most and most + below))[: -below or None]

    def whole(self, found: list[rows.Row], width: int) -> list[list[str]]:
        """Cut or pad rows to the table's width, and note the first that need it."""
        ragged = [(n, len(c)) for n, c in found if len(c) < width or any(c[width:])]
        self.doubts += [
            f"Line {line} has {length} cells, but the table has {width} columns. Mend "
            "the file; or pass skip_rows= or skip_footer= to leave out lines above or "
            "below the table, or separator= if misjudged."
            for line, length in ragged[:3]
        ]
        return [(row + [""] * width)[:width] for _, row in found]

    def header(self, header: bool | None, titled: bool, below: int) -> list[str]:
        """Pass over the title and the header, and return the names as given."""
        if not (head := self.take(layout.SAMPLE, below)):
            raise ValueError("The file has no rows.")
        width, titles = layout.width_and_titles(head)
        above, head = (head[:titles], head[titles:]) if titled else ([], head)
        line, found = head[0][0], layout.has_header(head, self.gaps)
        if above and not found:
            self.skip, names = above[-1]
            from_r = self.content.startswith('"') and (found is False or width > 2)
            if len(names) == width - 1 and (from_r or (header and width > 2)):
                return ["", *names]
            raise ValueError(
                f"The data start on line {line}, but the line above does not name "
                f"{width} columns. Pass skip_rows={line - 1} if it is a title, "
                "skip_rows=0 if it is part of the table, header=True if it leaves only "
                "a first column of row names unnamed, or separator= if misjudged."
            )
        if header is None and found is None:
            self.doubts.append(
                f"Line {line} may be the column names or the first row of data. Pass "
                "header=True or header=False."
            )
        if (found if header is None else header) is False:
            return [""] * width
        self.skip = line
        return self.whole(head[:1], width)[0]

    def body(self, width: int, below: int) -> tuple[io.BytesIO, str, Sequence[int]]:
        """Return whole rows for pandas, their separator and the line of each."""
        file = io.BytesIO(data := self.content.encode())
        start = sum(map(len, islice(file, self.skip)))
        plain = self.sep in layout.SEPARATORS and self.quotes is None and not below
        if plain and (N := rows.tidy_lines(data, start, self.sep.encode(), width)):
            return file, self.sep, range(self.skip + 1, self.skip + 1 + N)
        if width == 1:  # only by its quotes does a gap differ from a blank row
            self.content = re.sub('(?m)^""$', "NaN", self.content)
        if not (found := self.take(below=below)):
            raise ValueError("The file has column names but no rows of data.")
        csv.writer(clean := io.StringIO()).writerows(self.whole(found, width))
        return io.BytesIO(clean.getvalue().encode()), ",", [line for line, _ in found]

    def column(
        self,
        name: str,
        raw: pd.Series,
        lines: Sequence[int],
        gaps: Collection[str],
        ask_na: bool,
    ) -> cells.Column:
        """Return a column of text by its distinct cells, less the gaps."""
        recur = len(raw) <= TYPE_SAMPLE or not raw[:TYPE_SAMPLE].is_unique
        codes, found = pd.factorize(raw) if recur else (np.arange(len(raw)), raw)
        texts = pd.Series(found).infer_objects().str.strip()
        kept = ~texts.isin(gaps).to_numpy()
        if (
            ask_na
            and kept.any()
            and "NA" in texts[~kept].tolist()
            and texts[kept].str.fullmatch("[A-Z]{2}").all()
        ):
            self.doubts.append(
                f"In column {name!r}, 'NA' may be a code like the others or may mark a "
                f"gap. Pass text=[{name!r}] or missing=['NA']."
            )
        codes = np.where(kept, kept.cumsum() - 1, -1)[codes]
        return cells.Column(name, texts[kept], codes, lines)


def read_table(
    path: str | PathLike[str] | IO[Any],
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    skip_footer: int | None = None,
    missing: Collection[str] = (),
    text: Collection[str] = (),
    lower: bool | None = None,
    quotes: bool | None = None,
) -> pd.DataFrame:
    """Read a delimited text file, or say what is ambiguous and how to settle it.

    Blank rows and a title above the header are passed over. No row of data is
    dropped, and a word among a column's numbers is refused. A setting left as None
    is taken from the file.

    Parameters
    ----------
    path
        The file, open or by its path. It may be compressed, as `.gz` or `.zip`.
    encoding
        The encoding of a file that has no byte-order mark.
    separator
        The character between cells. Tab, semicolon, comma and bar are recognised.
    decimal
        The decimal mark, "." or ","; the other may group thousands.
    header
        Whether the first row holds names. If not, they are `column_1`, `column_2`...
    skip_rows
        The number of lines above the table.
    skip_footer
        The number of rows below the table, not counting blank ones.
    missing
        Marks for a gap, besides an empty cell, `?`, `NA`, `N/A`, `NaN` and `NULL`.
    text
        Columns to keep as typed, such as postcodes.
    lower
        Whether to put text values in lower case.
    quotes
        Whether quotation marks enclose cells, or are part of the text.

    Raises
    ------
    ValueError
        With a line for each thing in doubt, and the setting that settles it.

    Examples
    --------
    >>> from mlbook.datasets import data_path, read_table
    >>> read_table(data_path("fish")).shape
    (159, 7)
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if separator is not None and len(separator) != 1:
        raise ValueError(f"separator must be one character, not {separator!r}.")
    if not isinstance(header, bool | None):
        raise TypeError(f"header must be True, False or None, not {header!r}.")
    missing, text = ([v] if isinstance(v, str) else v for v in (missing, text))
    marks = {"", *map(str, missing)}
    skip = check_count("skip_rows", skip_rows or 0, least=0)
    below = check_count("skip_footer", skip_footer or 0, least=0)

    content = _text(path, encoding)
    separator = separator or layout.find_separator(content, skip, quotes)
    file = _Reading(content, separator, skip, quotes, cells.GAPS | marks)
    given = file.header(header, skip_rows is None and header is not False, below)
    names = distinct([name or f"column_{j}" for j, name in enumerate(given, 1)])
    if unknown := [name for name in text if name not in names]:
        raise ValueError(
            f"No column is called {listed(unknown)}. There are {listed(names)}."
        )
    data, sep, lines = file.body(len(names), below)

    top = [row for _, row in file.take(TYPE_SAMPLE, below)]
    sample = {
        n: {*c} - file.gaps for n, *c in zip(names, *top, strict=False) if n not in text
    }
    mark = decimal or cells.decimal_mark(sample.values())
    numeric = [
        n for n in sample if cells.are_plain(sample[n], mark, len(top) == len(lines))
    ]
    inferred = {n for n in sample if n in numeric or cells.has_word(sample[n])}
    table = _parse(
        data,
        numeric,
        sep=sep,
        names=names,
        decimal=mark or "\1",  # with no mark known, only whole numbers are numbers
        dtype=dict.fromkeys({*names} - inferred, object),
        na_values=dict.fromkeys(numeric, file.gaps),
    )
    for label, name in zip(given, names, strict=True):
        raw = table[name]
        if not label and raw.dtype.kind == "O" and not raw.str.strip().any():
            del table[name]
        elif raw.dtype.kind == "O":
            gaps = marks if name in text else file.gaps
            column = file.column(name, raw, lines, gaps, "NA" not in marks)
            values = column.texts.values
            try:
                if name not in text:
                    values = column.values(mark, separator, bool(decimal), lower)
            except ValueError as doubt:
                file.doubts.append(str(doubt))
            table[name] = pd.api.extensions.take(values, column.codes, allow_fill=True)
    footer = layout.footer(table, lines) if skip_footer is None else []
    if doubts := footer + file.doubts:
        raise ValueError("\n".join(doubts))
    return table.copy()
