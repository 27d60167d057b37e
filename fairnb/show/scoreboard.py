"""The front page: every chapter's verdicts, read from the executed notebooks beside it."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from fairnb.show.tables import fold, grid
from fairnb.show.text import emit, escape
from fairnb.show.verdicts import VERDICT_TYPE, badge
from fairnb.show.words import label

Verdicts = list[dict[str, Any]]


def bundles(notebook: Path, kind: str) -> list[Any]:
    """Return the JSON of this MIME type among an executed notebook's outputs."""
    cells = json.loads(notebook.read_bytes())["cells"]
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    return [output[kind] for output in outputs if kind in output]


def gather_verdicts(chapters: str | Path) -> Verdicts:
    """Return the verdicts of a folder's notebooks, the paper's findings first."""
    found = [
        {**bundle, "chapter": path.stem}
        for path in sorted(Path(chapters).glob("*.ipynb"))
        for bundle in bundles(path, VERDICT_TYPE)
    ]
    finding_of = {item["chapter"]: item["finding"] for item in reversed(found) if item["finding"]}

    def place(item: dict[str, Any]) -> tuple[bool, str]:
        finding = finding_of.get(item["chapter"], "")
        return not finding.startswith("Finding"), finding

    return sorted(found, key=place)


def as_frame(verdicts: Verdicts) -> pd.DataFrame:
    """Return one row a claim and dataset."""
    about, figures = ["finding", "chapter", "claim", "effect"], ["estimate", "low", "high"]
    frame = pd.json_normalize(verdicts, "cells", about)
    return frame[[*about, "dataset", "claimed", "verdict", *figures]]


def _link(item: dict[str, Any], markup: str) -> str:
    return f'<a href="chapters/{item["chapter"]}.html#verdict-{item["slug"]}">{markup}</a>'


def _board(verdicts: Verdicts, datasets: list[str]) -> str:
    rows = []
    for item in verdicts:
        cells = {cell["dataset"]: cell for cell in item["cells"]}
        finding = f"<b>{escape(item['finding'])}.</b> " if item["finding"] else ""
        row = (
            f'<td class="words">{finding}{escape(item["claim"])}'
            f"<small>{escape(item['effect'])}</small></td>"
        )
        for dataset in datasets:
            cell, figures = cells.get(dataset, {"verdict": "not applicable"}), ""
            if cell["verdict"] != "not applicable":
                either = ["in either direction"] * (cell["claimed"] == "nonzero")
                figures = "".join(
                    f"<small>{x}</small>" for x in cell["text"].split(" ", 1) + either
                )
            row += f"<td>{_link(item, badge(cell['verdict']) + figures)}</td>"
        rows.append(row)
    return f'<div class="scoreboard">{grid(["claim", *map(label, datasets)], rows)}</div>'


def scoreboard(verdicts: Verdicts) -> None:
    """Show findings × datasets, each cell linked to its evidence, and the side checks folded."""
    datasets = list(as_frame(verdicts)["dataset"].unique())
    findings = [item for item in verdicts if item["finding"]]
    checks = [item for item in verdicts if not item["finding"]]
    side = fold(f"{len(checks)} side checks", _board(checks, datasets)) if checks else ""
    emit(_board(findings, datasets) + side, "Scoreboard")


def advice(verdicts: Verdicts) -> None:
    """Show the chapters' advice wherever an interval excludes no effect."""
    lines = [
        f"<li>{escape(given['text'])} {_link(item, escape(item['finding']))}</li>"
        for item in verdicts
        for given in item["advice"]
        if item["finding"] and given["side"] != "unclear"
    ]
    nothing = "<p>No interval of this build is clear enough to support any advice.</p>"
    emit(f"<ul>{''.join(lines)}</ul>" if lines else nothing, "Advice")
