"""Turn the saved results into the Markdown tables of the benchmarks appendix."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.race import EARLIER, OURS, Row
from benchmarks.tables import NAMES

RESULTS = Path(__file__).with_name("results.json")
MAIN_PEER = "scikit-learn"


def _saved() -> dict[str, Any]:
    return json.loads(RESULTS.read_bytes())


def _races() -> list[Row]:
    return [
        row for topic in _saved().values() for row in topic["rows"] if "work" in row
    ]


def ratios() -> pd.DataFrame:
    """Return, for each race and library, its fastest solver's time over ours."""
    found = [
        row | {"library": name.split("/")[0], "ratio": seconds / row["seconds"][OURS]}
        for row in _races()
        for name, seconds in row["seconds"].items()
        if name.split("/")[0] != OURS
    ]
    keys = ["work", "step", "data", "interface", "library"]
    return pd.DataFrame(found).groupby(keys, sort=False)["ratio"].min().reset_index()


def _markdown(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    names = list(header)
    lines: list[Iterable[object]] = [names, ["---"] * len(names), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _in_print(columns: str) -> str:
    """Fix the next table's columns for LaTeX, which would squeeze the numbers."""
    return f"```{{tabularcolumns}} {columns}\n```\n\n"


def _shown(ratio: float) -> str:
    text = (
        f"{ratio:.0f}"
        if ratio >= 10
        else f"{ratio:.1f}"
        if ratio >= 1
        else f"{ratio:.2f}"
    )
    return f"**{text}**" if ratio < 1 else text


def _spread(chosen: pd.DataFrame, keys: list[str]) -> str:
    rows = [
        [*key, len(r), *map(_shown, [r.min(), np.exp(np.log(r).mean()), r.max()])]
        for key, r in chosen.groupby(keys, sort=False)["ratio"]
    ]
    widths = _in_print("p{5.5cm}" + "p{1.6cm}" * (3 + len(keys)))
    return widths + _markdown([*keys, "races", "worst", "mean", "best"], rows)


def _grid(chosen: pd.DataFrame, keys: list[str]) -> str:
    """The worst interface, in a column for each standard table and one for the rest."""
    rows = []
    for key, group in chosen.groupby(keys, sort=False):
        cells = {
            str(data): _shown(ratio.min())
            for data, ratio in group.groupby("data", sort=False)["ratio"]
        }
        standard = [cells.pop(name, "") for name in NAMES]
        rows.append(
            [
                ", ".join(map(str, key)),
                *standard,
                "; ".join(f"{n}: {c}" for n, c in cells.items()),
            ]
        )
    widths = _in_print("p{3.6cm}" + "p{1.2cm}" * len(NAMES) + "p{3.4cm}")
    return widths + _markdown(["work", *NAMES, "other"], rows)


def summary() -> str:
    """The worst, geometric mean and best ratio of each job, against scikit-learn."""
    return _spread(
        ratios().query("library == @MAIN_PEER and step != 'predict'"), ["work", "step"]
    )


def interfaces() -> str:
    """The same figures for each way of passing the data."""
    return _spread(ratios().query("library == @MAIN_PEER"), ["interface"])


def fits() -> str:
    """Every fit against scikit-learn."""
    return _grid(ratios().query("library == @MAIN_PEER and step == 'fit'"), ["work"])


def other_steps() -> str:
    """Every prediction, transform and metric against scikit-learn."""
    return _grid(
        ratios().query("library == @MAIN_PEER and step != 'fit'"), ["work", "step"]
    )


def other_peers() -> str:
    """Every race against another library."""
    races = ratios()
    others = races[~races["library"].isin([MAIN_PEER, EARLIER])]
    return _grid(others, ["work", "library"])


def release() -> str:
    """Every fit against the first release."""
    races = ratios()
    return _grid(races[races["library"] == EARLIER], ["work"])


def scaling() -> str:
    """Seconds and added memory on the tall shape, and their growth."""
    rows = []
    for row in _saved()["scaling"]["rows"]:
        (time, later), (memory, more) = row["seconds"], row["bytes"]
        share = memory / (8 * np.prod(row["shape"]))
        rows.append(
            [
                f"`{row['model']}`",
                f"{time:.3f}",
                f"{share:.2f}",
                f"{later / time:.1f}",
                f"{more / memory:.1f}",
            ]
        )
    return _markdown(
        ["model", "seconds", "memory / X", "time growth", "memory growth"], rows
    )


def accuracy() -> str:
    """Correct digits on NIST's problems."""
    digits = pd.DataFrame(_saved()["accuracy"]["rows"]).set_index("problem")
    rows = [
        [name, f"{d.min():.1f}", f"{d.median():.1f}", f"{(d >= 12).sum()} of {len(d)}"]
        for name, d in digits.items()
    ]
    return _markdown(["method", "worst", "median", "12 digits or more"], rows)


def shapes() -> str:
    """The size of each table, and the fits that take only some of its rows."""
    fitted = pd.DataFrame(_races()).query("step == 'fit' and data in @NAMES")
    rows = []
    for name, group in fitted.groupby("data", sort=False):
        N, d = max(group["shape"])
        fewer = dict.fromkeys(
            f"{work} ({n:,})"
            for work, (n, _) in zip(group["work"], group["shape"], strict=True)
            if n < N
        )
        rows.append([name, f"{N:,}", f"{d:,}", "; ".join(fewer)])
    widths = _in_print("p{1.8cm}p{1.5cm}p{1.5cm}p{10cm}")
    return widths + _markdown(["table", "rows", "columns", "fits on fewer rows"], rows)


def machine() -> str:
    """Where and with what the results were measured."""
    runs = [topic["machine"] for topic in _saved().values()]
    lines = []
    for used in runs:
        packages = ", ".join(f"`{name} {v}`" for name, v in used["packages"].items())
        lines.append(
            f"Measured on {used['date']}, on {used['system']} with {used['cores']} "
            f"cores and {used['threads']} thread of `{used['blas'].split()[0]}`; "
            f"`Python {used['python']}`, {packages}."
        )
    return "\n\n".join(dict.fromkeys(lines))


TABLES: dict[str, Callable[[], str]] = {
    table.__name__: table
    for table in (
        summary,
        interfaces,
        fits,
        other_steps,
        other_peers,
        release,
        scaling,
        accuracy,
        shapes,
        machine,
    )
}
