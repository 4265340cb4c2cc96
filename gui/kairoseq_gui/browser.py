"""Shows a page in the user's web browser, and says so if that fails."""

import os
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from kairoseq_gui import dialogs


def browse(page: Path | str, parent: QWidget, remedy: str = "") -> None:
    url = QUrl.fromLocalFile(page) if isinstance(page, Path) else QUrl(page)

    def fail() -> None:
        dialogs.tell(parent, f"No web browser could be started to show '{page}'. {remedy}".strip())

    if sys.platform != "linux":
        if not QDesktopServices.openUrl(url):
            fail()
        return
    # Qt would report success as soon as xdg-open starts, whether or not that finds a browser.
    try:
        opener = subprocess.Popen(
            ["xdg-open", bytes(url.toEncoded().data())], env=_variables(), start_new_session=True
        )
    except OSError:
        fail()
        return

    def watch() -> None:
        if opener.poll() is None:
            QTimer.singleShot(250, parent, watch)
        elif opener.returncode > 0:
            fail()

    watch()


def _variables() -> dict[str, str]:
    """A bundle's library path is for our own processes, and would break a browser."""
    variables = dict(os.environ)
    if getattr(sys, "frozen", False):
        variables["LD_LIBRARY_PATH"] = variables.get("LD_LIBRARY_PATH_ORIG", "")
    return variables
