"""The choices of the Design page: the analysis, the columns' roles, and the further options."""

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from kairoseq.errors import InputError
from kairoseq.settings import StudySettings
from kairoseq.settings.command import MODELS
from kairoseq_gui.pages import covariates
from kairoseq_gui.pages.visit_order import VisitOrder
from kairoseq_gui.session import Session
from kairoseq_gui.state import (
    COLUMN_OPTIONS,
    COUNTS_OPTIONS,
    LISTS,
    ROLES,
    ROW_OPTIONS,
    SHEET_OPTIONS,
)
from kairoseq_gui.widgets.basics import Choice, Fold, column, label, panel, tooltip
from kairoseq_gui.widgets.pickers import Ticks
from kairoseq_gui.widgets.settings_form import SettingsForm, form_layout

ANALYSES = {
    "run": ("Repeated-measures tests", "Which genes differ by group, over time, or both?"),
    "profiles": ("Expression profiles", "Which genes follow which curve, and in which group?"),
}
MORE, NAMES, ADVANCED = "More about the study", "Gene names and pathways", "Advanced options"
# These are explained in place. Every other option without a control of its own is advanced.
SECTIONS = {
    MORE: ("split_by", "nested_in", "trait", "period", "randomised", "all_pairs"),
    NAMES: ("annotation", "gene_sets"),
}
OWN_CONTROLS = {*ROLES, "reference", "time_order", "contrast", *covariates.OPTIONS}
OWN_CONTROLS |= {*COUNTS_OPTIONS, *SHEET_OPTIONS, *ROW_OPTIONS}
NO_COLUMN = {"subject": "None: all independent", "time": "None", "group": "None: one group"}
CROSSED = "Further columns of groups, such as diet beside genotype. Each gets its own tests."
# A choice that names one of a column's values goes when the column does.
DEPENDENTS: dict[str, dict[str, object]] = {
    "time": {"time_order": ()},
    "group": {"reference": None},
}


def options_under(section: str, analysis: str) -> list[str]:
    fields = MODELS[analysis].model_fields
    if section in SECTIONS:
        return [name for name in SECTIONS[section] if name in fields]
    names = (name for name in fields if name not in OWN_CONTROLS.union(*SECTIONS.values()))
    return sorted(names, key=lambda name: (name != "method", name in StudySettings.model_fields))


class DesignForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._of_cells = session, False
        self.analysis = Choice("Analysis", [(title, key) for key, (title, _) in ANALYSES.items()])
        self._purpose = label(kind="muted", wrap=True)
        self.roles = {role: Choice(f"{role.capitalize()} column") for role in ROLES}
        self.reference = Choice("Reference group")
        self.crossed = Ticks("Crossed with", "Nothing")
        self.visit_order = VisitOrder(session)
        self.covariates = covariates.Covariates(session, after=self.visit_order.buttons[-1])
        self._rows = form_layout()
        for title, name, control in (
            *((role.capitalize(), role, menu) for role, menu in self.roles.items()),
            ("Crossed with", "", self.crossed),
            ("Reference", "reference", self.reference),
            ("Visit order", "time_order", self.visit_order),
        ):
            self._rows.addRow(label(title), control)
            meaning = StudySettings.model_fields[name].description if name else CROSSED
            control.setToolTip(tooltip(meaning or ""))
        self.forms = {
            (section, key): SettingsForm(
                model, options_under(section, key), explained=section in SECTIONS
            )
            for section in (*SECTIONS, ADVANCED)
            for key, model in MODELS.items()
        }
        self.folds = {
            section: Fold(section, panel(column(*(self.forms[section, key] for key in MODELS))))
            for section in (*SECTIONS, ADVANCED)
        }
        sections = (
            column(label("Analysis", "heading"), self.analysis, self._purpose, spacing=6),
            column(label("Columns of the sheet", "heading"), self._rows),
            column(label("Adjust for", "heading"), self.covariates, spacing=4),
            column(*self.folds.values(), spacing=4),
        )
        self.setLayout(column(*sections, None, spacing=16))
        self.analysis.activated.connect(lambda: session.set_analysis(self.analysis.value))
        self.reference.activated.connect(lambda: self.set_option("reference", self.reference.value))
        self.crossed.edited.connect(partial(self._choose_column, "group"))
        for role, menu in self.roles.items():
            menu.activated.connect(partial(self._choose_column, role))
        for form in self.forms.values():
            form.edited.connect(self.set_option)

    def set_option(self, option: str, value: Any) -> None:
        """A column has one role, so it gives up any other."""
        draft = self._session.draft
        changes = {option: value} | DEPENDENTS.get(option, {})
        if option in covariates.OTHER_ROLES:
            taken = draft.with_options({option: value}).columns(option)
            for other in {*COLUMN_OPTIONS} - {option}:
                left = tuple(name for name in draft.columns(other) if name not in taken)
                if left != draft.columns(other):
                    changes |= {other: left if other in LISTS else None} | DEPENDENTS.get(other, {})
        self._session.set_options(**changes)

    def refresh(self) -> None:
        draft, study = self._session.draft, self._session.study
        self.analysis.select(draft.analysis)
        self._purpose.setText(ANALYSES[draft.analysis][1])
        header = study.sheet.header if study.sheet else ()
        for role, menu in self.roles.items():
            menu.offer([(NO_COLUMN[role], None), *((name, name) for name in header)])
            menu.select(next(iter(draft.columns(role)), None))
        factors = [
            name
            for name in study.levels
            if name not in (menu.value for menu in self.roles.values())
        ]
        self.crossed.names = factors
        self.crossed.select(draft.columns("group")[1:])
        self._rows.setRowVisible(
            self.crossed, bool(self.roles["group"].value and (factors or self.crossed.value))
        )
        if not self._session.inspecting:  # or the last choice would flick back for a moment
            self._show_levels()
        self.covariates.refresh()
        if study.cell_columns and not self._of_cells:  # whose types are to be kept apart
            self.folds[MORE].open()
        self._of_cells = bool(study.cell_columns)
        for (section, analysis), form in self.forms.items():
            form.setVisible(analysis == draft.analysis)
            if analysis == draft.analysis:
                form.display(draft.options, list(dict.fromkeys(header + study.cell_columns)))
                self.folds[section].count(len(form.changed(draft.options)))
                with suppress(InputError):  # which the page shows
                    form.follow_method(draft.settings())

    def _show_levels(self) -> None:
        study, options = self._session.study, self._session.draft.options
        self.reference.offer((group, group) for group in sorted(study.groups))
        self.reference.select(study.groups[0] if study.groups else None)
        self.visit_order.display(study.visits)
        reorderable = len(study.visits) > 1 and (not study.timed or bool(options.get("time_order")))
        self._rows.setRowVisible(self.reference, len(study.groups) > 1)
        self._rows.setRowVisible(self.visit_order, reorderable)

    def _choose_column(self, role: str, *_: object) -> None:
        name = self.roles[role].value
        crossed = role == "group" and name
        self.set_option(
            role, tuple(dict.fromkeys([name, *self.crossed.value])) if crossed else name
        )
