"""Read a notebook's ``parameters`` cell, and turn typed text into values for it.

papermill only warns of an unknown name, and would pass ``false`` or ``1,2`` on as text.
"""

import ast
import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from fairnb.errors import InputError

_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WANTED = {"int": "a whole number", "float": "a number", "bool": "true or false", "str": "text"}


class Parameter(NamedTuple):
    """One line of the cell: ``name: kind = default  # comment``."""

    name: str
    kind: str
    default: Any
    comment: str

    def parse(self, text: str) -> Any:
        """Return the value that this text stands for. A list is written ``a,b``."""
        if not self.kind.startswith("list["):
            return self._one(self.kind, text.strip())
        items = [item.strip() for item in text.split(",") if item.strip()]
        return [self._one(self.kind[5:-1], item) for item in items]

    def _one(self, kind: str, text: str) -> Any:
        try:
            if kind == "bool":
                return _FLAGS[text.lower()]
            value = {"int": int, "float": float, "str": str}[kind](text)
            if kind != "float" or math.isfinite(value):
                return value
        except (KeyError, ValueError):
            pass
        raise InputError(f"Parameter {self.name} takes {_WANTED[kind]}, not {text!r}.")


def declared(notebook: Path) -> dict[str, Parameter]:
    """Return a notebook's parameters by name."""
    cells = json.loads(notebook.read_bytes())["cells"]
    tagged = [cell for cell in cells if "parameters" in cell["metadata"].get("tags", [])]
    source = "".join(tagged[0]["source"]) if tagged else ""
    found = {}
    for node in ast.parse(source).body:
        if not isinstance(node, ast.AnnAssign) or node.value is None:
            raise InputError(f"In {notebook.name}, write each parameter as `name: type = default`.")
        name, kind = ast.unparse(node.target), ast.unparse(node.annotation)
        comment = source.splitlines()[node.lineno - 2].removeprefix("#").strip()
        found[name] = Parameter(name, kind, ast.literal_eval(node.value), comment)
    return found


def parse_all(pairs: Iterable[tuple[str, str]], notebooks: Iterable[Path]) -> dict[str, Any]:
    """Return typed values. Each name must be declared by at least one of the notebooks."""
    known = {name: each for path in notebooks for name, each in declared(path).items()}
    values = {}
    for name, text in pairs:
        if name not in known:
            raise InputError(f"No parameter {name!r}. Choose from: {', '.join(known)}.")
        if name in values:
            raise InputError(f"Parameter {name} is given twice. Write a list as a,b.")
        values[name] = known[name].parse(text)
    return values
