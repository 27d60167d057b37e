import ast

import pytest

from support import REPOSITORY

LAYERS = ["errors", "paths", "measure", "ensembles", "study", "show", "auditing", "publish", "cli"]
UNKNOWN_TO = {
    "measure": {"paths", "xgboost", "lightgbm", "matplotlib"},
    "ensembles": {"paths", "matplotlib"},
    "study": {"matplotlib", "seaborn", "IPython"},
    "show": {"sklearn", "xgboost", "lightgbm"},
    "publish": {"measure", "ensembles", "study", "show", "auditing"},
}
PACKAGE = REPOSITORY / "fairnb"


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_module_belongs_to_a_layer():
    assert {path.stem for path in PACKAGE.iterdir() if path.stem[0] not in "_."} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_below_it(layer):
    paths = list((PACKAGE / layer).rglob("*.py")) or [PACKAGE / f"{layer}.py"]
    used = {name.removeprefix("fairnb.").split(".")[0] for path in paths for name in imports(path)}
    assert used.isdisjoint([*LAYERS[LAYERS.index(layer) + 1 :], *UNKNOWN_TO.get(layer, [])])
