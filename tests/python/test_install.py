"""pip install, which builds the whole project again."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]


def test_pip_gives_a_module_and_a_command_that_outlive_the_checkout(tmp_path):
    pytest.importorskip("scikit_build_core")
    variables = {name: value for name, value in os.environ.items()
                 if name not in ("PYTHONPATH", "GEMMLAB_CACHE_DIR")}

    def run(*words):
        return subprocess.run(words, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True,
                              env={**variables, "XDG_CACHE_HOME": str(tmp_path)}).stdout

    shutil.copytree(PROJECT, tmp_path / "checkout", ignore=lambda folder, names: [
        name for name in names if folder == str(PROJECT) and name.startswith(("build", "."))])
    run(sys.executable, "-m", "venv", "--system-site-packages", "fresh")
    run("fresh/bin/python", "-m", "pip", "install", "--no-build-isolation", "--no-index",
        "-Ccmake.define.GEMMLAB_BACKENDS=cpu", "-Ccmake.build-type=None", "./checkout")
    shutil.copy(PROJECT / "examples/plain_kernels.hip", tmp_path)
    shutil.rmtree(tmp_path / "checkout")
    assert "pass" in run("fresh/bin/gemmlab", "--kernel=plain_kernels.hip", "--n=16")
    run("fresh/bin/python", "-c", "import gemmlab; gemmlab.assert_right(n=9, device='cpu', "
        "language='python', source='def product(a, b): return a @ b')")
