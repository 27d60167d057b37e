"""The look of every figure, and how one becomes an image with alt text."""

import base64
import io
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fairnb.show.words import label

# Okabe and Ito's colours, which readers with any common colour blindness tell apart.
FAMILY_COLOURS = {
    "XGB": "#0072B2",
    "ADB": "#D55E00",
    "GBC": "#56B4E9",
    "RF": "#009E73",
    "ET": "#E69F00",
    "VT": "#CC79A7",
    "STK": "#4D4D4D",
    "LGBM": "#B8AC1F",
}
_SPELLED_OUT = {"XGBoost": "XGB", "default XGBoost": "XGB", "Real AdaBoost": "ADB"}
# What is not a family takes other colours, from Paul Tol's muted set.
OTHER_COLOURS = ("#332288", "#CC6677", "#44AA99", "#999933", "#882255", "#88CCEE", "#AA4499")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
WIDTH, DPI = 7.6, 130
_STYLE: Any = {
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "figure.labelsize": 9.5,
    "text.parse_math": False,
}


def looks(levels: Iterable[Any]) -> dict[Any, dict[str, Any]]:
    """Give each level a colour and a marker. A family always has the same ones."""
    others = zip(cycle(OTHER_COLOURS), cycle(MARKERS[1:]))
    families = dict(
        zip(FAMILY_COLOURS, zip(FAMILY_COLOURS.values(), MARKERS, strict=True), strict=True)
    )
    families |= {name: families[code] for name, code in _SPELLED_OUT.items()}
    pairs = {level: families.get(level) or next(others) for level in dict.fromkeys(levels)}
    return {level: {"color": colour, "marker": mark} for level, (colour, mark) in pairs.items()}


@contextmanager
def canvas(title: str, height: float) -> Iterator[Figure]:
    """Start a figure, leaving the user's own matplotlib settings and figures alone."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        # The table under the figure shows the characters that the font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=(WIDTH, height + 0.8), layout="constrained")
        figure.suptitle(
            textwrap.fill(title, 82), x=0.01, ha="left", fontweight="bold", fontsize=10.5
        )
        yield figure


def legend(figure: Figure, styles: dict[Any, dict[str, Any]], marker: str | None) -> None:
    """Name the colours beside the panels, with their own markers or with this one."""
    handles = [
        Line2D([], [], linestyle="", color=style["color"], marker=marker or style["marker"])
        for style in styles.values()
    ]
    texts = [textwrap.fill(label(level), 18) for level in styles]
    figure.legend(handles, texts, loc="outside right center", frameon=False, handletextpad=0.1)


def png(figure: Figure) -> str:
    """Return the figure as base64 PNG."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DPI, facecolor="white", metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()


def display_figure(figure: Figure, alt: str) -> None:
    """Show the figure in a notebook."""
    from IPython.display import display

    metadata = {"image/png": {"alt": alt, "width": round(WIDTH * 100)}}
    display({"image/png": png(figure), "text/plain": alt}, metadata=metadata, raw=True)
