"""Step 1: choose the counts and the sample sheet, and see how they were read."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QPushButton, QStackedWidget, QWidget

from kairoseq.settings import StudySettings
from kairoseq_gui import dialogs, theme
from kairoseq_gui.documents import Documents
from kairoseq_gui.pages.page import Page
from kairoseq_gui.session import Session
from kairoseq_gui.state import COUNTS_OPTIONS, ROLES, SHEET_OPTIONS, Table
from kairoseq_gui.widgets.basics import (
    Line,
    button,
    card,
    column,
    fold,
    label,
    menu_button,
    panel,
    row,
    styled,
)
from kairoseq_gui.widgets.notices import Answers, Notices
from kairoseq_gui.widgets.settings_form import SettingsForm
from kairoseq_gui.widgets.sheet_editor import SheetEditor
from kairoseq_gui.widgets.tables import TableView, TextModel
from kairoseq_gui.wording import counted


def dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def is_document(path: Path) -> bool:
    return path.suffix == ".toml" or (path / "run.json").is_file()


class InputCard(QFrame):
    """An invitation to drop files, which gives way to their preview."""

    dropped = Signal(list)

    def __init__(
        self,
        title: str,
        invitation: QWidget,
        preview: QWidget,
        change: QPushButton,
        form: SettingsForm,
    ) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.source, self.notices, self.form = Line(kind="muted"), Notices(170), form
        self._change = change
        self._body = QStackedWidget()
        self._body.addWidget(invitation)
        self._body.addWidget(preview)
        self._options = panel(fold("Reading options", form))
        heading = row(label(title, "heading"), (self.source, 1), change, spacing=10)
        card(heading, self.notices, (self._body, 1), self._options, into=self)

    def display(self, source: str, previewing: bool) -> None:
        self.source.setText(source)
        self._change.setVisible(previewing)
        self._options.setVisible(bool(source))
        self._body.setCurrentIndex(previewing)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._highlight(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._highlight(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._highlight(False)
        self.dropped.emit(dropped_paths(event.mimeData()))

    def _highlight(self, on: bool) -> None:
        self.setProperty("dropping", on)
        self.style().polish(self)


def _invitation(picture: str, title: str, detail: str, *buttons: QPushButton) -> QFrame:
    zone = styled(QFrame(), "drop")
    image = label()
    image.setPixmap(theme.icon(picture).pixmap(84, 84))
    texts = (image, label(title, "heading"), label(detail, "muted", wrap=True))
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    texts[-1].setMinimumHeight(3 * zone.fontMetrics().lineSpacing())
    layout = column(None, *texts, row(None, *buttons, None), None, spacing=10)
    layout.setContentsMargins(36, 12, 36, 24)
    zone.setLayout(layout)
    return zone


class DataPage(Page):
    def __init__(self, session: Session, documents: Documents, go_on: Callable[[], None]) -> None:
        super().__init__("Data", "Two inputs: the read counts, and a sheet about the samples.")
        self._session, self._documents = session, documents
        self.counts_model = TextModel()
        self._counts_view = TableView("First genes of the counts", self.counts_model)
        self.editor = SheetEditor()
        self._size = Line()
        self._sheet_size = Line()
        self.start_button = button("Start from the sample names", self.start_sheet)
        self._save_sheet = button("Save sheet…", documents.save_sheet, "link")
        self.counts, self.sheet = self._counts_card(), self._sheet_card()
        self.notes, self.answers = Notices(90), Answers(session)
        self.next_button = button("Continue", go_on, "primary")
        self.arrange(
            [button("Open the example", documents.open_example), self.next_button],
            self.notes,
            self.answers,
            (row((self.counts, 1), (self.sheet, 1), spacing=12), 1),
        )
        self.counts.dropped.connect(lambda paths: self._take(paths, self._set_counts))
        self.sheet.dropped.connect(lambda paths: self._take(paths, self._set_sheet))
        for each in (self.counts, self.sheet):
            each.form.edited.connect(session.set_option)
            each.notices.answered.connect(session.answer)
        self.editor.edited.connect(session.edit_sheet)
        session.changed.connect(self._refresh)
        self._refresh()

    def start_sheet(self) -> None:
        if (counts := self._session.study.counts) and self._may_replace_sheet():
            rows = tuple((name, *[""] * len(ROLES)) for name in counts.names)
            self._session.set_sheet(None, Table(("sample", *ROLES), rows))
            self.editor.setFocus()
            self.editor.setCurrentIndex(self.editor.model().index(0, 1))

    def choose_counts(self) -> None:
        self._set_counts(dialogs.ask_open_paths(self, "Choose the counts", many=True))

    def choose_counts_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "Choose a folder of count files"):
            self._set_counts([folder])

    def choose_sheet(self) -> None:
        self._set_sheet(dialogs.ask_open_paths(self, "Choose the sample sheet", many=False))

    def _counts_card(self) -> InputCard:
        choices = {
            "Choose files…": self.choose_counts,
            "Choose a folder…": self.choose_counts_folder,
        }
        invitation = _invitation(
            "counts",
            "Drop the counts here",
            "One matrix of genes by samples, or the files or folder from featureCounts, HTSeq, "
            "STAR, salmon, kallisto or RSEM.",
            *(button(text, act) for text, act in choices.items()),
        )
        preview = panel(column(self._size, self._counts_view))
        form = SettingsForm(StudySettings, COUNTS_OPTIONS)
        return InputCard("Counts", invitation, preview, menu_button("Change", choices), form)

    def _sheet_card(self) -> InputCard:
        invitation = _invitation(
            "sheet",
            "Drop the sample sheet here",
            "A CSV, TSV or Excel table with a row for each sample: whom it came from, when, and "
            "in which group.",
            button("Choose a file…", self.choose_sheet),
            self.start_button,
        )
        add = button("Add a column…", self.editor.add_column, "link")
        preview = panel(column(row((self._sheet_size, 1), self._save_sheet, add), self.editor))
        for line in (self._size, self._sheet_size):
            line.setFixedHeight(2 * line.fontMetrics().height())
        change = menu_button(
            "Change",
            {"Choose a file…": self.choose_sheet, "Start from the sample names": self.start_sheet},
        )
        form = SettingsForm(StudySettings, SHEET_OPTIONS)
        return InputCard("Sample sheet", invitation, preview, change, form)

    def _take(self, paths: list[Path], accept: Callable[[list[Path]], None]) -> None:
        if len(paths) == 1 and is_document(paths[0]):
            self._documents.open(paths[0])
        else:
            accept(paths)

    def _set_counts(self, paths: Sequence[Path]) -> None:
        if paths:
            dialogs.remember_folder(paths[0])
            self._session.set_counts(sorted(paths))

    def _set_sheet(self, paths: Sequence[Path]) -> None:
        if len(paths) > 1:
            dialogs.tell(self, "A study has one sample sheet. Drop count files on the left.")
        elif paths and self._may_replace_sheet():
            dialogs.remember_folder(paths[0])
            self._session.set_sheet(paths[0])

    def _may_replace_sheet(self) -> bool:
        if not self._session.draft.edited_sheet:
            return True
        answer = dialogs.ask(self, "The sample sheet has unsaved changes.", ["Save…", "Discard"])
        return answer == "Discard" or (answer is not None and self._documents.save_sheet())

    def _refresh(self) -> None:
        session, study = self._session, self._session.study
        self._show_counts()
        self._show_sheet()
        self.notes.display(notes=study.notes.get("samples", ()))
        self.start_button.setEnabled(study.counts is not None)
        self.next_button.setEnabled(bool(study.counts and study.sheet))
        for each in (self.counts, self.sheet):
            each.form.display(session.draft.options, study.sheet.header if study.sheet else ())

    def _show_counts(self) -> None:
        session, counts = self._session, self._session.study.counts
        paths = session.draft.counts
        source = paths[0].name if len(paths) == 1 else counted(len(paths), "file") if paths else ""
        source += f"  ·  {counts.kind}" if counts else ""
        problems = session.study.problems.get("counts", ())
        reading = bool(paths) and session.inspecting and not problems
        self.counts.display(source, previewing=counts is not None or reading)
        choices = session.study.choices.get("counts", ())
        self.counts.notices.display(problems, notes=counts.notes if counts else (), choices=choices)
        table = counts.table if counts else Table()
        if table != self.counts_model.table:
            self.counts_model.display(
                table, len(table.header) - len(counts.names if counts else ())
            )
            self._counts_view.fit_columns()
        if counts:
            size = f"{counted(counts.genes, 'gene')} × {counted(len(counts.names), 'sample')}"
            first = (
                f"; the first {len(table.rows)} are shown" if len(table.rows) < counts.genes else ""
            )
            self._size.setText(f"{size}{first}")
        else:
            self._size.setText("Reading…")

    def _show_sheet(self) -> None:
        session, draft, table = self._session, self._session.draft, self._session.sheet
        source = draft.samples.name if draft.samples else "New sheet" if draft.edited_sheet else ""
        source += " (not saved)" if draft.edited_sheet else ""
        problems = session.study.problems.get("samples", ())
        reading = bool(draft.samples) and session.inspecting and not problems
        self.sheet.display(source, previewing=table is not None or reading)
        self.sheet.notices.display(problems, choices=session.study.choices.get("samples", ()))
        self.editor.display(
            table or Table(), () if draft.edited_sheet else session.study.sheet_rows
        )
        self._save_sheet.setVisible(draft.edited_sheet is not None)
        self._sheet_size.setText(
            f"{counted(len(table.rows), 'row')}; type or paste to edit them"
            if table
            else "Reading…"
        )
