"""The verdict box. It carries its figures as JSON too, from which the front page is gathered."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from fairnb.measure.metrics import BIAS_PARTS
from fairnb.show.tables import effects_by_measure, fold, grid, table_html
from fairnb.show.text import bullets, emit, escape
from fairnb.show.words import label, names, num, span

VERDICT_TYPE = "application/vnd.fairnb.verdict+json"
_SHAPES = {
    "supported": "✔",
    "contradicted": "✖",
    "inconclusive": "◇",
    "no claim": "○",
    "not applicable": "–",
    "no verdict": "…",
}
_NOT_HERE = "Not applicable: the chosen datasets lack what this claim is about."
_RULES = ["runs", "half_person", "degenerate", "left_out"]


def badge(state: str) -> str:
    """Return a verdict as a shape and a word."""
    shape = f'<span aria-hidden="true">{_SHAPES[state]}</span>'
    return f'<span class="state {state.replace(" ", "-")}">{shape} {state}</span>'


def _reading(row: Mapping[Any, Any]) -> str:
    """Say what was claimed, and what the interval rules out."""
    if isinstance(row.get("reading"), str):
        return row["reading"]
    if pd.isna(row["estimate"]):
        return "The effect is undefined on these splits."
    if pd.isna(row["low"]):
        return "There is no interval: it takes more splits."
    null = f"{row['null']:g}".replace("-", "−")
    claimed = {
        "negative": f"Claimed below {null}. ",
        "positive": f"Claimed above {null}. ",
        "nonzero": f"Claimed to differ from {null}. ",
    }.get(row["claim"], "")
    if "rival" in row:
        claimed += f"Decided by {label(row['rival'])}. "
    if row["side"] == "unclear":
        low, high = (num(row[end], sign=not row["null"]) for end in ("low", "high"))
        return f"{claimed}Effects below {low} or above {high} are ruled out."
    return f"{claimed}Found {'below' if row['side'] == 'negative' else 'above'} {null}."


def _advice(judged: pd.DataFrame, advice: Mapping[str, str]) -> list[dict[str, Any]]:
    """Keep the advice for each side on which some dataset's interval lies."""
    tested = judged[judged["low"].notna() & (judged["verdict"] != "not applicable")]
    return [
        {"side": side, "text": f"On {names(rows['dataset'].unique())}: {advice[side]}"}
        for side, rows in tested.groupby("side", sort=True)
        if side in advice
    ]


def _parts(effects: pd.DataFrame, judged: pd.DataFrame) -> str:
    parts = effects_by_measure(effects, ["accuracy", *BIAS_PARTS, "total_bias"])
    markup = table_html(parts, "The same contrast of each metric, with 95% intervals")
    if set(_RULES) <= set(judged.columns):
        counts = judged.set_index("dataset")[["baseline_mean", "arm_mean", *_RULES]]
        markup += table_html(
            counts, "Both means, and the runs touched by a rule for undefined values"
        )
    return fold("The five parts of total bias, and accuracy", markup)


def verdict(
    slug: str,
    claim: str,
    judged: pd.DataFrame,
    effect: str,
    *,
    finding: str | None = None,
    parts: pd.DataFrame | None = None,
    advice: Mapping[str, str] | None = None,
) -> None:
    """Show what ``judge`` found for one claim.

    ``effect`` says what was estimated. ``finding`` names the claim's row on the scoreboard; a side
    check has none. ``parts`` is the whole contrast. ``advice`` says what to do if the interval is
    ``"negative"``, ``"positive"`` or ``"unclear"``, and only what applies is shown.
    """
    cells = [
        {
            **{name: row[name] for name in ("dataset", "verdict", "estimate", "low", "high")},
            "claimed": row["claim"],
            "text": span(row, sign=not row["null"]),
            "reading": _reading(row),
            "ranks": {True: "different ranks", False: "same rank"}.get(row.get("separated"), "–"),
        }
        for row in judged.to_dict("records")
    ]
    ranked = "separated" in judged
    rows = [
        f"<td>{escape(label(cell['dataset']))}</td><td>{badge(cell['verdict'])}</td>"
        f"<td>{cell['text']}</td>{'<td>' + cell['ranks'] + '</td>' if ranked else ''}"
        f'<td class="words">{escape(cell["reading"])}</td>'
        for cell in cells
    ]
    header = ["dataset", "verdict", "effect [95% interval]", *["Scott-Knott"] * ranked, "reading"]
    given = _advice(judged, advice or {})
    markup = (
        f'<div class="verdict{"" if finding else " check"}" id="verdict-{slug}">'
        f'<p class="claim">{escape(finding or "Check")}: {escape(claim)}</p>'
        + (grid(header, rows, f"Effect: {effect}.") if rows else f"<p>{_NOT_HERE}</p>")
        + (_parts(parts, judged) if parts is not None and rows else "")
        + ('<p class="claim">What to do</p>' if given else "")
        + bullets(item["text"] for item in given)
        + "</div>"
    )
    figures = {"slug": slug, "finding": finding, "claim": claim, "effect": effect}
    plain = "\n".join([claim, *(f"{c['dataset']}: {c['verdict']} {c['text']}" for c in cells)])
    emit(markup, plain, {VERDICT_TYPE: {**figures, "cells": cells, "advice": given}})
