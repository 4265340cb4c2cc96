"""A toy package of kernels, run in fresh processes as a user's commands are."""

import json
import os
import shutil
import subprocess
import sys

import pytest

HEADER = "from kairoseq.kernels.options import kernel\n"
TOY = {
    "__init__.py": "",
    "constants.py": "STEP = 1\n",
    "inner.py": HEADER + "from .constants import STEP\n@kernel\ndef step(x): return x + STEP\n",
    "outer.py": HEADER + "from toy import inner\n@kernel\ndef twice(x): return 2 * inner.step(x)\n",
    "unrelated.py": "OTHER = 1\n",
}
CALL = """
import json
import toy.unrelated
from toy.outer import twice
print(json.dumps([twice(1), "compiled" if twice.stats.cache_misses else "loaded"]))
"""


def call(folder, prelude="", **variables):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment |= {"PYTHONPATH": str(folder), "XDG_CACHE_HOME": str(folder / "home")}
    command = [sys.executable, "-c", prelude + CALL]
    return json.loads(subprocess.check_output(command, env=environment | variables))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The toy with its kernels built in for any CPU, as in the container."""
    folder = tmp_path_factory.mktemp("built")
    (folder / "toy").mkdir()
    for name, text in TOY.items():
        (folder / "toy" / name).write_text(text)
    assert call(folder, NUMBA_CPU_NAME="generic") == [4, "compiled"]
    return folder


@pytest.fixture
def toy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "moved", ignore=shutil.ignore_patterns("*.pyc"))


def test_built_in_kernels_survive_a_move_a_comment_and_an_unrelated_edit(toy):
    (toy / "toy/unrelated.py").write_text("OTHER = 2\n")
    (toy / "toy/inner.py").write_text("# A remark.\n" + TOY["inner.py"])
    assert call(toy) == [4, "loaded"]


def test_an_edit_two_imports_away_is_noticed(toy):
    (toy / "toy/constants.py").write_text("STEP = 2\n")
    assert call(toy) == [6, "compiled"]


def test_a_damaged_file_is_replaced(toy):
    for file in toy.rglob("*.kernel"):
        file.write_bytes(file.read_bytes()[:100])
    assert call(toy) == [4, "compiled"]
    assert call(toy) == [4, "loaded"]


@pytest.mark.skipif(sys.platform != "linux", reason="moves the home folder as Linux does")
def test_kernels_are_kept_without_a_writable_installation_or_home(toy, tmp_path):
    # A file in a folder's place stops even root from writing there.
    shutil.rmtree(toy / "toy/__pycache__")
    (toy / "toy/__pycache__").touch()
    nowhere = {"XDG_CACHE_HOME": os.devnull, "TMPDIR": str(tmp_path)}
    assert call(toy, **nowhere) == [4, "compiled"]
    assert call(toy, **nowhere) == [4, "loaded"]


def test_a_frozen_application_writes_nothing_into_itself(toy, tmp_path):
    shutil.rmtree(toy / "toy/__pycache__")
    call(toy, "import sys; sys.frozen = True", HOME=str(tmp_path))
    assert not list((toy / "toy").rglob("*.kernel"))
    if sys.platform != "win32":  # where no variable moves the user's cache
        assert list(tmp_path.rglob("*.kernel"))


def test_a_kernel_built_on_one_macos_release_serves_the_next():
    from kairoseq.kernels.sweep import sweep_to

    systems = "arm64-apple-darwin23.6.0", "arm64-apple-darwin25.1.0", "x86_64-apple-darwin25.1.0"
    old, new, intel = (sweep_to._cache._name((), (system, "generic", "")) for system in systems)
    assert old == new != intel
