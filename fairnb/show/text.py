"""Computed prose. It is plain text throughout, so a user's words can never become markup."""

import html
import json
from collections.abc import Iterable
from typing import Any

import pandas as pd

SUMMARY_TYPE = "application/vnd.fairnb.summary+json"


def escape(text: Any) -> str:
    """Make text safe in HTML. The spans keep MathJax from pairing dollars and backslashes."""
    return html.escape(str(text)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def as_json(value: Any) -> Any:
    """Round figures, and turn frames into lists of rows and NaN into null."""
    text = pd.Series([value]).to_json(orient="records", double_precision=6)
    return json.loads(text)[0]


def emit(markup: str, plain: str, bundles: dict[str, Any] | None = None) -> None:
    """Display HTML in the book's style, with any figures for programs beside it."""
    from IPython.display import display

    data = {kind: as_json(value) for kind, value in (bundles or {}).items()}
    display(
        {"text/html": f'<div class="fairnb">{markup}</div>', "text/plain": plain, **data}, raw=True
    )


def bullets(items: Iterable[str]) -> str:
    """Return an HTML list."""
    lines = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f"<ul>{lines}</ul>" if lines else ""


def say(*sentences: str) -> None:
    """Show one paragraph. Empty sentences are skipped."""
    if text := " ".join(filter(None, sentences)):
        emit(f"<p>{escape(text)}</p>", text)


def points(items: Iterable[str], *, summary: dict[str, Any] | None = None) -> None:
    """Show a list. With ``summary``, ``fairnb audit`` prints the list, or else those figures."""
    lines = [item for item in items if item]
    bundles = {SUMMARY_TYPE: {"summary": lines, **summary}} if summary else None
    if lines:
        emit(bullets(lines), "\n".join(lines), bundles)
