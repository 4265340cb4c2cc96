"""The columns to adjust for."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from kairoseq_gui.session import Session
from kairoseq_gui.state import ROLES
from kairoseq_gui.widgets.basics import (
    Choice,
    clear,
    column,
    label,
    panel,
    row,
    tooltip,
    without_mnemonic,
)

KINDS = {"numeric": "as numbers", "categorical": "as labels"}
OPTIONS = ("covariate", *KINDS)
OTHER_ROLES = (*ROLES, "trait", "nested_in", "split_by")


class Covariates(QWidget):
    """A tick box for each spare column, and how a ticked column of numbers is to be taken."""

    def __init__(self, session: Session, after: QWidget) -> None:
        super().__init__()
        self._session, self._after = session, after
        self._rows = column(spacing=4)
        self.setLayout(self._rows)
        self.controls: dict[str, tuple[QCheckBox, Choice]] = {}
        self._offer([])

    def refresh(self) -> None:
        study, draft = self._session.study, self._session.draft
        ticked = {name for option in OPTIONS for name in draft.columns(option)}
        taken = {name for role in OTHER_ROLES for name in draft.columns(role)} | {study.id_column}
        sheet = study.sheet
        columns = (
            dict(zip(sheet.header, zip(*sheet.rows, strict=True), strict=False)) if sheet else {}
        )
        gone = sorted(ticked - set(columns)) if columns else []  # listed, to be unticked
        spare = {name for name, cells in columns.items() if len(set(cells)) > 1} - taken
        names = [name for name in (*columns, *gone) if name in spare | ticked]
        if names != list(self.controls):
            self._offer(names)
        for name, (box, kind) in self.controls.items():
            box.setChecked(name in ticked)
            stated = next((option for option in KINDS if name in draft.columns(option)), None)
            kind.select(stated or study.covariates.get(name))
            numbers = all(cell[:1] in "0123456789+-." for cell in columns.get(name, "?"))
            kind.setVisible(bool(stated) or (name in ticked and numbers))

    def _offer(self, names: list[str]) -> None:
        clear(self._rows)
        self.controls = {}
        previous = self._after
        for name in names:
            box = QCheckBox(without_mnemonic(name))
            box.setToolTip(tooltip(name))
            kind = Choice(f"Type of {name}", [(text, option) for option, text in KINDS.items()])
            kind.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
            box.clicked.connect(partial(self._tick, name))
            kind.activated.connect(partial(self._take_as, name))
            self.controls[name] = (box, kind)
            self._rows.addWidget(panel(row((box, 1), kind)))
            self.setTabOrder(previous, box)  # new widgets would come last in the window
            self.setTabOrder(box, previous := kind)
            box.setMinimumSize(40, kind.sizeHint().height())
        if not names:
            self._rows.addWidget(label("The sheet has no other columns.", "muted", wrap=True))

    def _tick(self, name: str, *_: object) -> None:
        self._list_under(name, {"covariate"} if self.controls[name][0].isChecked() else set())

    def _take_as(self, name: str, *_: object) -> None:
        self._list_under(name, {"covariate", self.controls[name][1].value})

    def _list_under(self, name: str, options: set[str]) -> None:
        def listed(option: str) -> tuple[str, ...]:
            others = tuple(each for each in self._session.draft.columns(option) if each != name)
            return (*others, name) if option in options else others

        self._session.set_options(**{option: listed(option) for option in OPTIONS})
