"""The project's manual in a window of its own, which needs no network."""

import re
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor, QImageReader, QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from kairoseq_gui import theme
from kairoseq_gui.browser import browse
from kairoseq_gui.widgets.basics import button, card, column, index_list, row

_HERE = Path(__file__).parent
# An installed app carries a copy of docs/.
FOLDER = _HERE / "manual" if (_HERE / "manual").is_dir() else _HERE.parents[1] / "docs"
FIRST_PAGE = "desktop.md"
WIDEST_PICTURE = 600


def _title(page: Path) -> str:
    return page.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ").replace("`", "")


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("kairoseq manual")
        self._pages = sorted(
            FOLDER.glob("*.md"), key=lambda at: (at.name != FIRST_PAGE, _title(at))
        )
        self.index = index_list("Pages")
        self.index.addItems([_title(page) for page in self._pages])
        self.text = QTextBrowser(openLinks=False)
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        back = button("Back", self.text.backward)
        side = card(self.index, back, margin=8)
        layout = column(row(side, (card(self.text), 1), spacing=12))
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        self.resize(940, 640)
        self.index.currentRowChanged.connect(lambda at: self.turn_to(self._pages[at].name))
        self.text.anchorClicked.connect(self._follow)
        self.text.sourceChanged.connect(self._arrived)
        self.text.backwardAvailable.connect(back.setEnabled)

    def turn_to(self, page: str = FIRST_PAGE) -> None:
        self.text.setSource(QUrl.fromLocalFile(FOLDER / page))
        self.show()
        self.raise_()

    def _follow(self, link: QUrl) -> None:
        target = self.text.source().resolved(link)
        if not target.isLocalFile():
            browse(target.toString(), self)
        elif Path(target.toLocalFile()) in self._pages:
            self.text.setSource(target)

    def _arrived(self, source: QUrl) -> None:
        self.index.blockSignals(True)
        self.index.setCurrentRow(self._pages.index(Path(source.toLocalFile())))
        self.index.blockSignals(False)
        self._typeset()
        if source.hasFragment():
            self.text.scrollToAnchor(source.fragment())

    def _typeset(self) -> None:
        """Qt's Markdown gives pictures their full size, headings no anchors, and tables no air."""
        document, colours = self.text.document(), theme.colours()
        editor = QTextCursor(document)
        editor.beginEditBlock()
        block = document.begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                spacing = block.blockFormat()
                spacing.setTopMargin(18)
                spacing.setBottomMargin(6)
                QTextCursor(block).setBlockFormat(spacing)
            for run in block.textFormats():
                style = run.format
                if style.isImageFormat():
                    picture = style.toImageFormat()
                    picture.setName(str(FOLDER / picture.name()))
                    picture.setWidth(
                        min(QImageReader(picture.name()).size().width(), WIDEST_PICTURE)
                    )
                    style = picture
                elif style.isAnchor():
                    style.setForeground(QColor(colours.link))
                elif block.blockFormat().headingLevel():
                    words = re.sub(r"[^\w -]", "", block.text().lower())
                    style.setAnchor(True)
                    style.setAnchorNames([words.replace(" ", "-")])
                editor.setPosition(block.position() + run.start)
                editor.setPosition(editor.position() + run.length, QTextCursor.MoveMode.KeepAnchor)
                editor.setCharFormat(style)
            block = block.next()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                table = frame.format()
                table.setCellPadding(5)
                table.setBorderCollapse(True)
                table.setBorderBrush(QColor(colours.border))
                frame.setFormat(table)
        editor.endEditBlock()
