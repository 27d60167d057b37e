"""Users' own tables: from a dataset card to a dataset."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from fairnb.errors import InputError
from fairnb.paths import DATA, working_folder
from fairnb.study.cards.card import CARD_SUFFIXES, Card
from fairnb.study.cards.preparing import prepare
from fairnb.study.cards.reading import check_file, read_text_cells
from fairnb.study.datasets import BUILT_IN, Dataset, file_sha256
from fairnb.study.learners import canonical

MAX_ROWS = 20_000
# Raise it whenever the same file and card would give another table.
_PREPARATION = 1


def find_datasets(names: str | Sequence[Any], max_rows: int = MAX_ROWS) -> list[Dataset]:
    """Look up built-in datasets by name, and cards by path."""
    if isinstance(names, str | Path):
        names = [name.strip() for name in str(names).split(",")]
    datasets = [_find(str(name), max_rows) for name in names]
    if not datasets:
        raise InputError(f"Choose a dataset: {', '.join(BUILT_IN)}, or a card such as loans.yml.")
    if twice := [name for name, n in Counter(d.name for d in datasets).items() if n > 1]:
        raise InputError(
            f"Two datasets are called {twice[0]!r}. Give each once, under its own name."
        )
    return datasets


def _find(name: str, max_rows: int) -> Dataset:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if not name.lower().endswith(CARD_SUFFIXES):
        raise InputError(
            f"No dataset {name!r}. Choose from: {', '.join(BUILT_IN)}, or a card such as "
            "loans.yml, which `fairnb audit` writes."
        )
    path = working_folder() / Path(name).expanduser()
    if not path.exists() and (DATA / name).is_file():
        path = DATA / name
    return dataset_of(Card.read(path), path.name, max_rows)


def dataset_of(card: Card, name: str, max_rows: int = MAX_ROWS) -> Dataset:
    """Read a card's table. The result's identity follows the file's bytes and not its place."""
    check_file(card.table)
    return replace(_read(card, file_sha256(card.table), max_rows), name=name, title=name)


@lru_cache(maxsize=8)
def _read(card: Card, sha256: str, max_rows: int) -> Dataset:
    table = prepare(read_text_cells(card), card, max_rows)
    groups = {
        name: getattr(card, name) for name in ("label", "favorable", "protected", "privileged")
    }
    options = {k: v for k, v in asdict(card).items() if v and k not in {"table", *groups}}
    preparation = canonical({"card": _PREPARATION, "rows": len(table.features), **options})
    return Dataset("", "", sha256, **groups, preparation=preparation, read=lambda _: table)
