"""One result table, sorted and filtered by whole columns so that 60,000 genes are quick.

Imported once there are results, since the window must show before pandas is loaded.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor

from kairoseq.arrays import Mask
from kairoseq.report.lookup import fragile_rows, gene_names, noun, table_of
from kairoseq.report.selection import Account, Cutoffs, Names, passes, split_names
from kairoseq.results import Results
from kairoseq_gui import theme
from kairoseq_gui.widgets.basics import tooltip
from kairoseq_gui.widgets.tables import ALIGNMENT, DISPLAY, LEFT, RIGHT, ROOT, Index
from kairoseq_gui.wording import TRAIT_KINDS

FOREGROUND, TOOLTIP = Qt.ItemDataRole.ForegroundRole, Qt.ItemDataRole.ToolTipRole
# A column's name in the files: its heading here, its format and its meaning.
COLUMNS = {
    "logFC": ("log2 FC", ".2f", "Log2 fold change; of a joint test, its largest difference."),
    "adj.P.Val": ("Adjusted p", ".2g", "P-value adjusted for the number of genes tested."),
    "amplitude": ("Amplitude", ".2f", "Half the swing from trough to peak."),
    "peak": ("Peak", ".1f", "The time at which the rhythm is highest."),
    "rests_on": ("Rests on", "", "The one subject to whom most of the effect is owed."),
    "logFC.shrunk": ("Shrunken", ".2f", "The log2 fold change to expect on repeating the study."),
    "P.Value": ("p", ".2g", "P-value of this gene alone."),
    "enrichment": (
        "Enrichment",
        ".1f",
        "How much more its genes change than others, as a z-score.",
    ),
    "adj.P.Val.mixed": ("Both ways", ".2g", "Adjusted p-value for genes that move up and down."),
    "size": ("Genes", ".0f", "The set's tested genes."),
    "adj.P.Val.parts": ("Across parts", ".2g", "P-value adjusted over this question in all parts."),
    "AveExpr": ("Mean", ".1f", "Mean normalised expression."),
    "F": ("F", ".1f", "Test statistic."),
    "t": ("t", ".1f", "Test statistic."),
    "r2": ("R²", ".2f", "Share of the variation that the gene's curve explains."),
    "cluster": ("Cluster", ".0f", "The gene's cluster of similar profiles."),
    "SE": ("SE", ".2f", "Standard error of the log2 fold change."),
    "CI.L": ("CI low", ".2f", "Lower end of the 95% confidence interval."),
    "CI.R": ("CI high", ".2f", "Upper end of the 95% confidence interval."),
}
CHANGES = ("logFC", "logFC.shrunk", "SE", "CI.L", "CI.R")


@dataclass(frozen=True)
class Filter:
    cutoffs: Cutoffs
    search: str = ""
    passing: bool = False  # only the genes that pass the cut-offs
    rows: Sequence[int] | None = None  # only these, such as a cluster's


class GeneModel(QAbstractTableModel):
    def __init__(self, results: Results, question: str) -> None:
        super().__init__()
        self._results, self._question = results, question
        self._table = table_of(results, question)
        self.passing = passes(results, question)
        self.account: Account | None = None  # of the names that were searched for
        self._frame = _for_display(results, question)
        self.names = list(self._frame.columns)
        self._values = [self._frame[name].to_numpy() for name in self.names]
        self._numeric = [values.dtype.kind in "fiu" for values in self._values]
        self._slopes = results.questions[question].kind.startswith(TRAIT_KINDS)
        own = dict.fromkeys(CHANGES, ("", ".3g")) if self._slopes else {}  # in the trait's units
        self._formats = [(COLUMNS | own).get(name, ("", "g"))[1] for name in self.names]
        self._folded: list[pd.Series] = []
        self._sorted = self._shown = np.arange(len(self._table))
        self._kept = np.ones(len(self._table), dtype=bool)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            column = index.column()
            value = self._values[column][self._shown[index.row()]]
            if not self._numeric[column]:
                return str(value)
            return "" if np.isnan(value) else format(value, self._formats[column])
        if role == ALIGNMENT:
            return RIGHT if self._numeric[index.column()] else LEFT
        if role == FOREGROUND and not self.passing[self._shown[index.row()]]:
            return QColor(theme.colours().muted)
        if role == TOOLTIP and not self._numeric[index.column()]:
            return tooltip(self.data(index))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        name = self.names[section]
        meaning = COLUMNS.get(name, ("", "", ""))[2]
        if role == TOOLTIP and meaning:
            return tooltip(f"{meaning} In the files: {name}.")
        if role == ALIGNMENT:
            return RIGHT if self._numeric[section] else LEFT
        return self._title(name) if role == DISPLAY else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Ties keep the order of significance, and blanks come last."""
        if column >= 0:
            keys = pd.Series(self._values[column])
            keys = keys if self._numeric[column] else keys.astype(str).str.casefold()
            ascending = order == Qt.SortOrder.AscendingOrder
            self._sorted = keys.sort_values(ascending=ascending, kind="stable").index.to_numpy()
            self._rearrange()

    def filter(self, wanted: Filter) -> None:
        self.passing = passes(self._results, self._question, wanted.cutoffs)
        kept = self.passing | (not wanted.passing)
        if wanted.rows is not None:
            kept &= self._table.index.isin(wanted.rows)
        self.account = None
        self._kept = kept & self._matching(wanted.search, kept) if wanted.search.strip() else kept
        self._rearrange()

    def gene(self, position: int) -> int:
        """The gene's row in the input, by which results and figures know it."""
        return int(self._table.index[self._shown[position]])

    def position_of(self, gene: int | None) -> int | None:
        found = np.flatnonzero(self._table.index.to_numpy()[self._shown] == gene)
        return int(found[0]) if len(found) else None

    def name(self, gene: int) -> str:
        return str(self._frame.at[gene, self.names[0]])

    def genes(self, positions: Sequence[int] | slice = slice(None)) -> list[int]:
        return self._table.index[self._shown[positions]].tolist()

    def as_shown(self, positions: Sequence[int] | slice = slice(None)) -> pd.DataFrame:
        """The rows, columns and headings on view, with the numbers unrounded."""
        titles = [self._title(name) for name in self.names]
        return self._frame.iloc[self._shown[positions]].set_axis(titles, axis=1)

    def rows(self, positions: Sequence[int] | slice = slice(None)) -> pd.DataFrame:
        """Shown rows as they are in the result files."""
        return self._table.iloc[self._shown[positions]]

    @cached_property
    def _names(self) -> Names:
        return Names(self._results)

    def _title(self, name: str) -> str:
        return "Slope" if self._slopes and name == "logFC" else COLUMNS.get(name, (name,))[0]

    def _rearrange(self) -> None:
        self.beginResetModel()
        self._shown = self._sorted[self._kept[self._sorted]]
        self.endResetModel()

    def _matching(self, search: str, kept: Mask) -> Mask:
        """The genes that a list names, or else those whose text holds what was typed."""
        if not self._folded:
            texts = zip(self.names, self._numeric, strict=True)
            self._folded = [
                self._frame[name].astype(str).str.casefold()
                for name, numeric in texts
                if not numeric
            ]
        typed = search.strip().casefold()
        holding = np.any([text.str.contains(typed, regex=False) for text in self._folded], axis=0)
        account = self._names.account(search, self._table.index[kept])
        # Part of a name, or words of a description, are no list to account for.
        is_list = len(split_names(search)) > 1 and not holding.any()
        if is_list or account.untested or account.hidden or not holding.any():
            self.account = account
        named = self._table.index.isin(account.rows)
        return named if is_list else named | holding


def _for_display(results: Results, question: str) -> pd.DataFrame:
    """The gene's name, then the numbers that matter most, then the annotation."""
    table = table_of(results, question)
    names = gene_names(results)[table.index]
    frame, title = table.copy(), noun(results).capitalize()
    for key, name in (("profiles", "r2"), ("clusters", "cluster")):
        if key in results.tables and len(results.tables[key]):
            frame[name] = results.tables[key][name]
    rhythms, asked = results.tables.get("rhythms"), results.questions[question]
    if rhythms is not None and asked.kind == "time":
        own = rhythms[rhythms["group"] == asked.group] if asked.group else rhythms
        if own.index.is_unique:  # not so for the test of all groups together
            frame[["amplitude", "peak"]] = own[["amplitude", "peak"]]
    if len(fragile := fragile_rows(results, question)):
        frame["rests_on"] = fragile.reindex(frame.index, fill_value="")
    known = [name for name in COLUMNS if name in frame]
    others = [
        name for name in frame if name not in (*known, title) and not frame[name].equals(names)
    ]
    return pd.concat([names.rename(title), frame[known], frame[others].fillna("")], axis=1)
