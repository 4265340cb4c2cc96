"""What `run` and `profiles` return, and `load` gives back."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from kairoseq.api.provenance import recorded_inputs
from kairoseq.api.saving import fill_folder, summary_of
from kairoseq.progress import Callback, Progress
from kairoseq.report import sets
from kairoseq.report.lookup import gene_rows, main_question, table_of
from kairoseq.report.selection import Account, Cutoffs, account_for, passes
from kairoseq.results import Results
from kairoseq.storage.destination import replacing_folder
from kairoseq.words import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(Results):
    """An analysis' data frames, with its plots and `save`.

    A `name` is a key of `tests` or `contrasts`. Without one, the main test is meant.
    """

    def __repr__(self) -> str:
        counts = self.summary()[["name", "significant", "up", "down"]].to_string(index=False)
        genes, samples = counted(len(self.normalised), self.units.feature), len(self.samples)
        return f"{genes} tested in {samples} samples, FDR {self.settings.fdr:g}\n{counts}"

    def summary(self) -> pd.DataFrame:
        """A row for each test and contrast: its question, its genes and what positive means."""
        return summary_of(self)

    def table(self, name: str | None = None) -> pd.DataFrame:
        """Every tested gene, the most significant first."""
        return table_of(self, name)

    def significant(
        self, name: str | None = None, *, fdr: float | None = None, min_lfc: float = 0
    ) -> pd.DataFrame:
        """The rows of `table` with adj.P.Val at most the FDR, and |logFC| at least `min_lfc`."""
        name = name or main_question(self)
        return self.table(name)[passes(self, name, self._cutoffs(fdr, min_lfc))]

    def set_table(self, name: str | None = None) -> pd.DataFrame:
        """Every tested gene set, the most significant first."""
        return sets.set_table(self, name)

    def set_findings(self, name: str | None = None) -> pd.DataFrame:
        """The significant gene sets that repeat no better one."""
        return sets.set_findings(self, name)

    def find(self, names: str | Iterable[str], name: str | None = None) -> Account:
        """What became of each name: significant (`found`), not (`hidden`), untested or unknown."""
        text = names if isinstance(names, str) else "\n".join(names)
        return account_for(self, text, self.significant(name).index)

    def values_of(self, gene: str | int) -> pd.DataFrame:
        """A gene's values with a row for each visit and a column for each subject, for Prism."""
        from kairoseq.report.spreadsheet import prism_table

        return prism_table(self, gene_rows(self, [gene])[0])

    def verdict(self) -> str:
        """The report's answer to “Can I trust it?”."""
        from kairoseq.report.verdict import verdict

        return " ".join(verdict(self))

    def save(self, folder: str | Path, progress: Callback | None = None) -> Path:
        """Write the result folder, with the reports that the options ask for, or else nothing."""
        with replacing_folder(folder, recorded_inputs(self.provenance).paths) as new:
            fill_folder(self, new, Path(folder), Progress(progress))
        return Path(folder)

    @property
    def plots(self) -> list[str]:
        """The names that `plot` takes for this analysis."""
        from kairoseq.report.plots import charts

        return list(charts(self))

    def plot(
        self,
        chart: str,
        name: str | None = None,
        *,
        figure: "Figure | None" = None,
        size: tuple[float, float] | None = None,
        dark: bool = False,
        fdr: float | None = None,
        min_lfc: float | None = None,
        **options: Any,
    ) -> "Figure":
        """Any figure of the report, drawn into `figure` or into a new one of `size` inches.

        `volcano` and `ma` take `labels`, `highlight`, `fdr` and `min_lfc`; `heatmap` takes `genes`,
        `top` and `by_sample`; `pca` takes `colour_by`.
        """
        from kairoseq.report.figures import sized
        from kairoseq.report.plots.catalogue import chart_named

        if fdr is not None or min_lfc is not None:
            options["cutoffs"] = self._cutoffs(fdr, min_lfc)
        figure = figure or sized(size)
        return chart_named(self, chart).draw(name, figure=figure, dark=dark, **options)

    def plot_genes(self, *genes: str | int, **style: Any) -> "Figure":
        """Subjects and fitted means over time, for genes given by id, symbol or row label."""
        return self.plot("genes", genes=genes, **style)

    def plot_volcano(self, name: str | None = None, **style: Any) -> "Figure":
        return self.plot("volcano", name, **style)

    def plot_ma(self, name: str | None = None, **style: Any) -> "Figure":
        return self.plot("ma", name, **style)

    def plot_heatmap(self, name: str | None = None, **style: Any) -> "Figure":
        return self.plot("heatmap", name, **style)

    def plot_clusters(self, **style: Any) -> "Figure":
        return self.plot("clusters", **style)

    def plot_pca(self, **style: Any) -> "Figure":
        return self.plot("pca", **style)

    def plot_sets(self, *sets: str, **style: Any) -> "Figure":
        """Gene sets' scores over time."""
        return self.plot("set_trajectories", sets=sets, **style)

    def _cutoffs(self, fdr: float | None, min_lfc: float | None) -> Cutoffs:
        return Cutoffs(self.settings.fdr if fdr is None else fdr, min_lfc or 0)
