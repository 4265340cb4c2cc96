"""Step 1: choose the counts and the sample sheet, and see how they were read."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt

from kairoseq.errors import listing
from kairoseq.settings import RunSettings
from kairoseq.storage.manifest import MANIFEST
from kairoseq.words import counted
from kairoseq_gui import dialogs
from kairoseq_gui.documents import Documents
from kairoseq_gui.pages.names_dialog import NamesDialog
from kairoseq_gui.pages.page import Page
from kairoseq_gui.sample_names import parts_of, row_for, sheet_of
from kairoseq_gui.session import Session
from kairoseq_gui.state import COUNTS_OPTIONS, SHEET_OPTIONS, Table
from kairoseq_gui.widgets.basics import (
    Line,
    button,
    column,
    menu_button,
    panel,
    row,
    tooltip,
    without_mnemonic,
)
from kairoseq_gui.widgets.input_card import InputCard, drop_zone
from kairoseq_gui.widgets.notices import Answers
from kairoseq_gui.widgets.settings_form import SettingsForm
from kairoseq_gui.widgets.sheet_editor import SheetEditor
from kairoseq_gui.widgets.tables import TableView, TextModel


def is_document(path: Path) -> bool:
    return path.suffix == ".toml" or (path / MANIFEST).is_file()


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
        self.rows_button = button("", self.add_lacking_rows, "link")
        self.counts, self.sheet = self._counts_card(), self._sheet_card()
        self.answers = Answers(session)
        self.next_button = button("Continue", go_on, "primary")
        self.arrange(
            [button("Open the example", documents.open_example), self.next_button],
            (row((self.counts, 4), (self.sheet, 5), spacing=12), 1),
            self.answers,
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
        counts = self._session.study.counts
        if not (counts and self._may_replace_sheet()):
            return
        if parts := parts_of(counts.names):
            dialog = NamesDialog(counts.names, parts, self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.accepted.connect(lambda: self._edit_new(dialog.model.table))
            dialog.open()
        else:
            self._edit_new(sheet_of(counts.names, ()))

    def add_lacking_rows(self) -> None:
        study, table = self._session.study, self.editor.table
        if study.id_column in table.header and not self._session.inspecting:
            ids = table.header.index(study.id_column)
            self.editor.append([row_for(name, table, ids) for name in study.lacking])

    def _edit_new(self, table: Table) -> None:
        self._session.set_sheet(None, table)
        groups = [name for name in table.header if name.startswith("group")]
        if len(groups) > 1:  # the engine would guess one
            others = {role: role for role in ("subject", "time") if role in table.header}
            self._session.set_options(group=groups, **others)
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
        invitation = drop_zone(
            "counts",
            "Drop the counts here",
            "A table of genes or proteins by samples, an .h5ad of single cells, or the files from "
            "featureCounts, HTSeq, STAR, salmon, kallisto or RSEM.",
            *(button(text, act) for text, act in choices.items()),
        )
        preview = panel(column(self._size, self._counts_view))
        form = SettingsForm(RunSettings, COUNTS_OPTIONS)
        return InputCard("Counts", invitation, preview, menu_button("Change", choices), form)

    def _sheet_card(self) -> InputCard:
        invitation = drop_zone(
            "sheet",
            "Drop the sample sheet here",
            "A CSV, TSV or Excel table with a row for each sample: whom it came from, when, and "
            "in which group.",
            button("Choose a file…", self.choose_sheet),
            self.start_button,
        )
        tools = {
            "Fill down": self.editor.fill_down,
            "Paste": self.editor.paste,
            "Add a column…": self.editor.add_column,
        }
        links = (button(text, act, "link") for text, act in tools.items())
        bar = row((self._sheet_size, 1), *links, spacing=0)
        preview = panel(column(bar, self.editor, row(self.rows_button, None)))
        for line in (self._size, self._sheet_size):
            line.setFixedHeight(2 * line.fontMetrics().height())
        change = menu_button(
            "Change",
            {
                "Choose a file…": self.choose_sheet,
                "Start from the sample names": self.start_sheet,
                "Save the edited sheet…": self._documents.save_sheet,
            },
        )
        form = SettingsForm(RunSettings, SHEET_OPTIONS)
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
        self.start_button.setEnabled(study.counts is not None)
        self.next_button.setEnabled(bool(study.counts and study.sheet))
        for each in (self.counts, self.sheet):
            each.form.display(session.draft.options, study.sheet.header if study.sheet else ())
            each.options.count(len(each.form.changed(session.draft.options)))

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
            noun = "row" if session.draft.options.get("family") == "gaussian" else "gene"
            size = f"{counted(counts.genes, noun)} × {counted(len(counts.names), 'sample')}"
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
        study = session.study
        self.sheet.notices.hold_room(self.editor.in_use)
        self.sheet.notices.display(
            problems, notes=study.notes.get("samples", ()), choices=study.choices.get("samples", ())
        )
        lacking = study.lacking if table else ()
        self.rows_button.setVisible(bool(lacking))
        what = f"a row for {lacking[0]}" if len(lacking) == 1 else f"{len(lacking)} missing samples"
        self.rows_button.setText(without_mnemonic(f"Add {what[:36]}"))
        self.rows_button.setToolTip(tooltip("In the counts, but not here: " + listing(lacking)))
        self.editor.display(
            table or Table(), () if draft.edited_sheet else session.study.sheet_rows
        )
        self._sheet_size.setText(counted(len(table.rows), "row") if table else "Reading…")
