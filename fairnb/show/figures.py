"""Five kinds of figure. Each draws one panel a dataset, and puts its numbers in a table below."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from fairnb.measure.metrics import BIAS_COLUMNS
from fairnb.show.canvas import OTHER_COLOURS, canvas, display_figure, legend, looks
from fairnb.show.tables import NAMED, table, wide, with_spans
from fairnb.show.words import label, names, num

Panels = list[tuple[Axes, pd.DataFrame]]
_SIGNED = ("spd", "eod", "log_di")
_NUMBERS = "The numbers in this figure"


def axis_title(name: str) -> str:
    """Name an axis, and say which way is fairer."""
    if name in BIAS_COLUMNS.values():
        return f"{label(name)} (lower is fairer)"
    return f"{label(name)} (0 is fairest)" if name in _SIGNED else label(name)


def _is_signed(part: pd.DataFrame, value: str) -> bool:
    """Say whether a panel shows a metric that needs a zero line."""
    shown = {value, *part.get("metric", []), *part.get("measure", [])}
    return not shown.isdisjoint(_SIGNED)


def _ticks(levels: Sequence[Any], column: str) -> list[str]:
    texts = [label(level) if column in NAMED else str(level) for level in levels]
    return [textwrap.fill(text, 26, max_lines=2, placeholder="…") for text in texts]


@contextmanager
def _panels(
    frame: pd.DataFrame,
    title: str,
    kind: str,
    axis_titles: tuple[str, str],
    panel: str | Sequence[str],
    hue: str | None,
    height: float = 2.2,
) -> Iterator[Panels]:
    """Lay panels out two abreast or, for two columns, as a grid; then show the figure."""
    keys = [panel] if isinstance(panel, str) else list(panel)
    parts = dict(list(frame.groupby(keys, sort=False))) or {("nothing is defined",): frame}
    across = max(1, frame[keys[-1]].nunique()) if len(keys) > 1 else min(2, len(parts))
    down = -(-len(parts) // across)
    with canvas(title, max(2.4, height * down)) as figure:
        panels = []
        for place, (key, part) in enumerate(parts.items(), start=1):
            panels.append((figure.add_subplot(down, across, place, title=label(key)), part))
        yield panels
        x_title, y_title = axis_titles
        figure.supxlabel(textwrap.fill(x_title, 100))
        if y_title:
            figure.supylabel(textwrap.fill(y_title, 36 * down), ha="left")
        if hue and len(frame):
            legend(figure, looks(frame[hue]), "s" if kind == "Bar chart" else None)
        what = names(filter(None, axis_titles), as_is=True)
        display_figure(figure, f"{kind}: {title}. Axes: {what}. The numbers follow in a table.")


def _series(
    frame: pd.DataFrame, part: pd.DataFrame, hue: str | None
) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Yield a panel's rows for each level of ``hue``, with that level's look."""
    if hue is None:
        yield part, {"color": OTHER_COLOURS[0], "marker": "o"}
    else:
        yield from ((part[part[hue] == level], look) for level, look in looks(frame[hue]).items())


def intervals(
    frame: pd.DataFrame,
    y: str,
    title: str,
    x_title: str,
    *,
    hue: str | None = None,
    panel: str = "dataset",
    null: float | None = 0.0,
) -> None:
    """Draw each row's ``estimate`` with its interval, and a line at ``null``."""
    arms = frame[hue].nunique() if hue else 1
    height = 0.7 + frame.groupby(panel)[y].nunique().max() * (0.14 + 0.08 * arms)
    with _panels(frame, title, "Interval plot", (x_title, ""), panel, hue, height) as panels:
        for axes, part in panels:
            levels = list(part[y].unique())
            for place, (rows, look) in enumerate(_series(frame, part, hue)):
                at = np.array([levels.index(level) for level in rows[y]], dtype=float)
                at += (place - (arms - 1) / 2) * 0.7 / arms
                own = [looks([level])[level] if y == "family" else look for level in rows[y]]
                colours = [each["color"] for each in own] or None
                axes.hlines(at, rows["low"], rows["high"], colors=colours, linewidth=1.6)
                axes.scatter(rows["estimate"], at, 22, colours, marker=look["marker"], zorder=3)
            if null is not None or _is_signed(part, ""):
                axes.axvline(null or 0, color="black", linewidth=0.8)
            axes.set_yticks(range(len(levels)), _ticks(levels, y))
            axes.set_ylim(len(levels) - 0.5, -0.5)
            axes.xaxis.set_major_locator(MaxNLocator(4))
    spans = with_spans(frame, "estimate [95% interval]", sign=null == 0)
    shown = spans.set_index([panel, y])[["estimate [95% interval]"]]
    table(wide(spans, [panel, y], hue, shown.columns[0]) if hue else shown, _NUMBERS, folded=True)


def bars(
    frame: pd.DataFrame,
    x: str,
    y: str,
    title: str,
    *,
    hue: str | None = None,
    dots: str | None = None,
    panel: str = "dataset",
    x_title: str | None = None,
    y_title: str | None = None,
) -> None:
    """Draw the mean of ``y`` as a bar for each ``x``, and a dot for each value of ``dots``."""
    import seaborn as sns  # Slow to import, and few chapters need it.

    keys = list(dict.fromkeys(filter(None, [panel, x, hue, dots])))
    means = frame.groupby(keys, sort=False)[y].mean().reset_index()
    by = hue or (x if x == "family" else None)
    colours = {level: look["color"] for level, look in looks(means[by]).items()} if by else None
    titles = (x_title or label(x), y_title or axis_title(y))
    with _panels(means, title, "Bar chart", titles, panel, hue) as panels:
        for axes, part in panels:
            common = {"x": x, "y": y, "hue": by, "ax": axes, "legend": False, "dodge": bool(hue)}
            paint = {"palette": colours} if by else {"color": OTHER_COLOURS[0]}
            sns.barplot(part, errorbar=None, saturation=1, **paint, **common)
            if dots:
                axes.scatter(
                    pd.factorize(part[x])[0], part[y], 12, "white", edgecolors="black", zorder=3
                )
            levels = _ticks(list(part[x].unique()), x)
            turn = 40 if sum(map(len, levels)) > 30 else 0
            axes.set_xticks(
                range(len(levels)), levels, rotation=turn, ha="right" if turn else "center"
            )
            axes.axhline(0, color="black", linewidth=0.8)
            axes.set(xlabel="", ylabel="")
    table(wide(means, [panel, x], hue, y) if hue else means, _NUMBERS, folded=True)


def lines(
    frame: pd.DataFrame,
    x: str,
    y: str,
    title: str,
    *,
    hue: str | None = None,
    panel: str | Sequence[str] = "dataset",
    x_title: str | None = None,
    y_title: str | None = None,
    log_x: bool = False,
) -> None:
    """Draw the mean of ``y`` against ``x``, one line for each ``hue``."""
    keys = [*([panel] if isinstance(panel, str) else panel), *filter(None, [hue])]
    means = frame.groupby([*keys, x], sort=False)[y].mean().reset_index()
    titles = (x_title or label(x), y_title or axis_title(y))
    with _panels(means, title, "Line chart", titles, panel, hue, 2.0) as panels:
        for axes, part in panels:
            for rows, look in _series(means, part.sort_values(x), hue):
                axes.plot(rows[x].astype(float), rows[y], markersize=3.5, linewidth=1.3, **look)
            if log_x:
                axes.set_xscale("log")
                axes.xaxis.set_minor_locator(NullLocator())
                axes.xaxis.set_major_formatter("{x:g}")
            if part[x].nunique() < 7:
                axes.set_xticks(part[x].unique().astype(float))
            if _is_signed(part, y):
                axes.axhline(0, color="black", linewidth=0.8)
    table(wide(means, keys, x, y).sort_index(axis=1), _NUMBERS, folded=True)


def scatter(
    frame: pd.DataFrame,
    x: str,
    y: str,
    title: str,
    *,
    hue: str,
    panel: str = "dataset",
    joined: str | None = None,
    diagonal: bool = False,
    x_title: str | None = None,
    y_title: str | None = None,
) -> None:
    """Draw a point a row. ``y`` may be text. A line joins the rows flagged in column ``joined``."""
    is_text = not pd.api.types.is_numeric_dtype(frame[y])
    titles = (x_title or axis_title(x), "" if is_text else y_title or axis_title(y))
    height = 0.7 + 0.18 * frame.groupby(panel)[y].nunique().max() if is_text else 2.3
    with _panels(frame, title, "Scatter plot", titles, panel, hue, height) as panels:
        for axes, part in panels:
            at = pd.Series(pd.factorize(part[y])[0], part.index) if is_text else part[y]
            # The legend's first entry is drawn last, on top.
            for rows, look in reversed(list(_series(frame, part, hue))):
                axes.scatter(
                    rows[x], at[rows.index], 26, alpha=0.85, linewidths=0, zorder=3, **look
                )
            if is_text:
                axes.set_yticks(at.unique(), _ticks(list(part[y].unique()), y))
                axes.set_ylim(at.max() + 0.6, -0.6)
            if joined:
                front = part[part[joined]].sort_values(x)
                axes.plot(front[x], front[y], color="black", linewidth=0.9)
            if diagonal:
                start = part[x].min()
                axes.axline((start, start), slope=1, color="black", linewidth=0.8)
            axes.xaxis.set_major_locator(MaxNLocator(4))
    table(frame, _NUMBERS, folded=True)


def heatmap(matrix: pd.DataFrame, title: str, value: str, *, digits: int = 2) -> None:
    """Draw a matrix whose index and columns are named for the axes."""
    import seaborn as sns

    with canvas(title, min(7, 1.4 + 0.33 * len(matrix))) as figure:
        axes = figure.add_subplot()
        sns.heatmap(
            matrix.to_numpy(float),
            ax=axes,
            annot=matrix.map(num, digits=digits) if len(matrix.columns) < 18 else False,
            fmt="",
            annot_kws={"size": 7.5},
            cmap="mako_r",
            cbar_kws={"label": value},
            xticklabels=_ticks(list(matrix.columns), ""),
            yticklabels=_ticks(list(matrix.index), ""),
        )
        axes.set(xlabel=matrix.columns.name or "", ylabel=matrix.index.name or "")
        axes.tick_params(axis="y", rotation=0)
        axes.grid(visible=False)
        display_figure(
            figure, f"Heat map: {title}. Colour: {value}. The numbers follow in a table."
        )
    table(matrix.rename_axis(matrix.index.name or "column"), _NUMBERS, folded=True, digits=digits)
