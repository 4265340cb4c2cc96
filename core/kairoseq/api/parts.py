"""What `run` and `profiles` return, and `load` gives back, for a study that was split."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from kairoseq.api.provenance import recorded_inputs
from kairoseq.api.result import Result
from kairoseq.api.saving import fill_folder, finish_folder, summary_of
from kairoseq.errors import InputError, suggestion
from kairoseq.parts import ACROSS_PARTS, PartResults
from kairoseq.progress import Callback, Progress
from kairoseq.results import Results
from kairoseq.storage.destination import replacing_folder
from kairoseq.storage.parts_folder import PROPORTIONS, parts_record
from kairoseq.storage.tsv import write_tsv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COUNTS = ("samples", "significant", "up", "down", "probable", "significant_across_parts")


class Parts(PartResults):
    """A `Result` for each value of the `split_by` column: `parts["liver"]`."""

    parts: Mapping[str, Result]
    proportions: Result | None

    def __getitem__(self, value: str) -> Result:
        if value in self.failures:
            raise InputError(f"'{value}' could not be analysed. {self.failures[value]}")
        if value not in self.parts:
            raise InputError(f"There is no part '{value}'. {suggestion(value, self.parts)}")
        return self.parts[value]

    def __repr__(self) -> str:
        lines = [
            f"Split by {self.settings.split_by}. Significant at an FDR of {self.settings.fdr:g} "
            "within each part:",
            self.responses().to_string(na_rep="-", index_names=False),
            *(f"{value}: not analysed. {why}" for value, why in self.failures.items()),
        ]
        return "\n".join(lines)

    def summary(self) -> pd.DataFrame:
        """Each part's `Result.summary`, and a row with the reason for each part that has none."""
        tables = []
        for value, part in self.parts.items():
            own = summary_of(part)
            across = [(part.table(n)[ACROSS_PARTS] <= part.settings.fdr).sum() for n in own["name"]]
            head = pd.DataFrame(
                {"part": value, "status": "ok", "samples": len(part.samples)}, own.index
            )
            tables.append(head.join(own).assign(significant_across_parts=across))
        if self.failures:
            tables.append(pd.DataFrame(self.failures.items(), columns=["part", "status"]))
        return pd.concat(tables, ignore_index=True).astype(dict.fromkeys(_COUNTS, "Int64"))

    def plot_genes(self, gene: str | int, **style: Any) -> "Figure":
        """One gene in every part. It takes `figure`, `size` and `dark`, as `Result.plot` does."""
        return _across(self.parts, gene, **style)

    def plot_sets(self, name: str, **style: Any) -> "Figure":
        """One gene set's score in every part."""
        from kairoseq.report.sets import sets_as_genes

        return _across(
            {key: sets_as_genes(part) for key, part in self.parts.items()}, name, **style
        )

    def save(self, folder: str | Path, progress: Callback | None = None) -> Path:
        """Write the summary, the reports, and each part's own result folder, or else nothing."""
        stages, folder = Progress(progress), Path(folder)
        results = {self.folders[value]: part for value, part in self.parts.items()}
        if self.proportions:
            results[PROPORTIONS] = self.proportions
        with replacing_folder(folder, recorded_inputs(self.provenance).paths) as new:
            with stages.stage("Writing the parts", len(results)) as stage:
                for name, result in results.items():
                    (new / name).mkdir(parents=True)
                    fill_folder(
                        result, new / name, folder / name, Progress(lambda _: stage.heartbeat())
                    )
                    stage.advance()
            write_tsv(self.summary(), new / "summary.tsv")
            if self.settings.report != "none":
                from kairoseq.report import write_reports

                write_reports(self, new, stages)
            finish_folder(self, parts_record(self), new, folder, stages)
        return folder


def _across(
    parts: Mapping[str, Results],
    gene: str | int,
    figure: "Figure | None" = None,
    size: tuple[float, float] | None = None,
    dark: bool = False,
) -> "Figure":
    from kairoseq.report.figures import draw, sized
    from kairoseq.report.plots.parts import across_parts

    return draw(across_parts(parts, gene), figure or sized(size), dark)
