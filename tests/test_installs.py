"""fairnb in a fresh environment, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import REPOSITORY, loans


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def uv_environment(folder, requirement):
    if not shutil.which("uv"):
        pytest.skip("uv is not installed")
    call("uv", "venv", "--python", sys.executable, folder / "env")
    call("uv", "pip", "install", "--compile-bytecode", "--python", folder / "env", requirement)
    return folder / "env"


def check_works(environment, folder):
    (package,) = environment.glob("lib/python3.??/site-packages/fairnb")

    def snapshot():
        files = [path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc"]
        return {path: path.stat().st_mtime_ns for path in files}

    before, command = snapshot(), environment / "bin" / "fairnb"
    bare = {
        name: value
        for name, value in os.environ.items()
        if name not in ("PYTHONPATH", "FAIRNB_DATA")
    }
    loans(100).to_csv(folder / "loans.csv", index=False)
    call(command, "build", cwd=folder, env=bare)
    card = [
        "--label",
        "approved",
        "--favorable",
        "yes",
        "--protected",
        "sex",
        "--privileged",
        "male",
    ]
    report = call(
        command, "audit", "loans.csv", *card, "-p", "repeats", 1, "--json", cwd=folder, env=bare
    )
    assert "supported" in (folder / "_build" / "html" / "book" / "index.html").read_text("utf-8")
    assert json.loads(report)["rows_used"] == 100
    assert snapshot() == before


@pytest.mark.slow
def test_a_wheel(tmp_path):
    if not shutil.which("uv"):
        pytest.skip("uv is not installed")
    call("uv", "build", "--wheel", "--out-dir", tmp_path, REPOSITORY)
    check_works(uv_environment(tmp_path, next(tmp_path.glob("*.whl"))), tmp_path)


@pytest.mark.installs
def test_a_git_url(tmp_path):
    check_works(uv_environment(tmp_path, f"git+{REPOSITORY.as_uri()}"), tmp_path)


@pytest.mark.installs
def test_environment_yml(tmp_path):
    if not shutil.which("micromamba"):
        pytest.skip("micromamba is not installed")
    environment = tmp_path / "env"
    shutil.copy(REPOSITORY / "environment.yml", tmp_path)
    call(
        "micromamba",
        "create",
        "--yes",
        "--prefix",
        environment,
        "--file",
        tmp_path / "environment.yml",
    )
    call(environment / "bin" / "pip", "install", "--no-deps", REPOSITORY)
    check_works(environment, tmp_path)
