"""The book's one form of table."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from fairnb.measure.metrics import BIAS_PARTS
from fairnb.show.text import emit, escape
from fairnb.show.words import label, num, span

# Cells of these columns are our own names. Any other cell may be a user's text.
NAMED = ("dataset", "measure", "metric")
_FOLD_ABOVE = 30


def with_spans(frame: pd.DataFrame, name: str = "estimate", *, sign: bool = True) -> pd.DataFrame:
    """Merge the columns ``estimate``, ``low`` and ``high`` into one of text."""
    spans = [span(row, sign=sign) for row in frame.to_dict("records")]
    merged = frame.assign(estimate=spans).rename(columns={"estimate": name})
    return merged.drop(columns=["low", "high", "splits"], errors="ignore")


def wide(frame: pd.DataFrame, index: Sequence[str], columns: Any, values: str) -> pd.DataFrame:
    """Pivot, keeping rows and columns in the order in which they first appear."""
    return frame.pivot_table(values, list(index), columns, "first", sort=False)


def grid(header: Sequence[str], rows: Sequence[str], caption: str = "") -> str:
    """Return a table of ready HTML rows that scrolls by itself on a narrow screen."""
    titles = "".join(f'<th scope="col">{escape(title)}</th>' for title in header)
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return (
        (f'<p class="caption">{escape(caption)}</p>' if caption else "")
        + f'<div class="scroll" tabindex="0"><table><thead><tr>{titles}</tr></thead>\n'
        + f"<tbody>{body}</tbody></table></div>"
    )


def fold(summary: str, markup: str) -> str:
    """Hide HTML behind a line that opens it."""
    return f"<details><summary>{escape(summary)}</summary>{markup}</details>"


def table_html(
    frame: pd.DataFrame,
    caption: str,
    *,
    folded: bool | None = None,
    digits: int = 3,
    shade: pd.DataFrame | None = None,
) -> str:
    """Return what ``table`` shows."""
    ranks = None if shade is None else shade.reindex_like(frame)
    keys = frame.index.nlevels if any(frame.index.names) else 0
    flat = frame.set_axis([label(name) for name in frame.columns], axis=1)
    flat = flat.reset_index(drop=not keys, allow_duplicates=True)

    def cell(row: int, place: int, value: Any) -> str:
        text = label(value) if flat.columns[place] in NAMED else num(value, digits)
        rank = None if ranks is None or place < keys else ranks.iat[row, place - keys]
        if rank is not None and pd.notna(rank):
            return f'<td class="rank-{min(int(rank), 4)}">{escape(text)}<sup>{int(rank)}</sup></td>'
        kind = ' class="words"' if len(text) > 32 else ""
        return f"<td{kind}>{escape(text)}</td>"

    rows = [
        "".join(cell(row, place, value) for place, value in enumerate(values))
        for row, values in enumerate(flat.itertuples(index=False))
    ]
    header = [label(name) for name in flat.columns]
    if folded or (folded is None and len(rows) > _FOLD_ABOVE):
        return fold(caption, grid(header, rows))
    return grid(header, rows, caption)


def table(
    frame: pd.DataFrame,
    caption: str,
    *,
    folded: bool | None = None,
    digits: int = 3,
    shade: pd.DataFrame | None = None,
) -> None:
    """Show a table; a long one is folded. ``shade`` gives cells a rank, 1 being the darkest."""
    if len(frame):
        if {"estimate", "low", "high"} <= set(frame.columns):
            frame = with_spans(frame, "estimate [95% interval]")
        emit(table_html(frame, caption, folded=folded, digits=digits, shade=shade), caption)


def effects_by_measure(
    frame: pd.DataFrame, measures: Sequence[str], by: Any = "dataset", *, sign: bool = True
) -> pd.DataFrame:
    """Lay estimates out with one row a measure."""
    chosen = pd.concat(frame[frame["measure"] == name] for name in dict.fromkeys(measures))
    return wide(with_spans(chosen, sign=sign), ["measure"], by, "estimate")


def effects(
    frame: pd.DataFrame,
    caption: str,
    measures: Sequence[str] = ("accuracy", "f1", *BIAS_PARTS, "total_bias"),
    *,
    by: Any = "dataset",
    folded: bool = False,
) -> None:
    """Show each measure's estimate and interval, with one column for each value of ``by``."""
    if len(frame):
        caption = f"{caption}, with 95% intervals"
        table(effects_by_measure(frame, measures, by), caption, folded=folded)
