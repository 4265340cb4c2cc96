# PyInstaller recipe: dist/kairoseq on Linux and Windows, dist/kairoseq.app on macOS.

import os
import shutil
import subprocess
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImageReader

from kairoseq.version import __version__

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
WORK = Path(workpath)
ICON = ROOT / "gui/kairoseq_gui/assets/icon.svg"


def icon_bitmap():
    """PyInstaller turns it into the .ico or .icns that the platform wants."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(reader.size() * 4)
    path = WORK / "icon.png"
    if not reader.read().save(str(path)):
        sys.exit(f"Could not draw {ICON}: {reader.errorString()}")
    return str(path)


def built_in_kernels():
    """Compiled here, so that a user's first analysis does not wait for Numba."""
    folder = WORK / "kernels"
    shutil.rmtree(folder, ignore_errors=True)
    script = ROOT / "packaging/container/build_in_kernels.py"
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    subprocess.run([sys.executable, script], env=variables, check=True)
    return [(str(path), "kairoseq/kernels/__pycache__") for path in folder.rglob("*.kernel")]


icon = icon_bitmap()
analysis = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(HERE)],
    datas=[
        *collect_data_files("kairoseq"),
        *collect_data_files("kairoseq_gui", includes=["assets/*"]),
        (str(ROOT / "docs/*.md"), "kairoseq_gui/manual"),
        (str(ROOT / "docs/images/*.png"), "kairoseq_gui/manual/images"),
        *copy_metadata("anndata", recursive=True),  # it looks up its own and others' versions
        *built_in_kernels(),
    ],
    hiddenimports=[
        *collect_submodules("kairoseq", lambda name: ".cli" not in name and "__main__" not in name),
        *collect_submodules("isal"),  # its compiled modules import one another
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
    # Libraries name these in passing; the app never loads them.
    excludes=["tkinter", "IPython", "pytest", "hypothesis", "mypy", "kairoseq.cli"],
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="kairoseq",
    console=False,
    icon=None if sys.platform == "linux" else icon,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="kairoseq")

if sys.platform == "darwin":
    BUNDLE(folder, name="kairoseq.app", icon=icon, version=__version__)
else:
    shutil.copy(ROOT / "LICENSE", folder.name)
if sys.platform == "linux":
    shutil.copy(HERE / "add-to-menu.sh", folder.name)
    shutil.copy(ICON, Path(folder.name, "kairoseq.svg"))
