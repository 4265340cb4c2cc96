"""What was read and what would be tested, before any fitting."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from kairoseq.api.analysing import read
from kairoseq.api.request import request_for
from kairoseq.api.splitting import part_settings, settled_for_all
from kairoseq.assay.libraries import without_failed_libraries
from kairoseq.dataset import Dataset
from kairoseq.design import Design, build_design
from kairoseq.errors import InputError
from kairoseq.layout import subject_visit_grid
from kairoseq.progress import Progress
from kairoseq.reading import CountsInput, SheetInput, read_parts
from kairoseq.settings import ProfileSettings, RunSettings


@dataclass(frozen=True, repr=False)
class Checked:
    dataset: Dataset
    design: Design

    @property
    def grid(self) -> pd.DataFrame:
        """The number of samples of each subject at each visit."""
        return subject_visit_grid(self.design.layout.samples)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was decided for you or left out."""
        return tuple(dict.fromkeys([*self.dataset.notes, *self.design.notes]))

    def __repr__(self) -> str:
        genes, samples = self.dataset.counts.shape
        summary = self.design.summary
        sections: dict[str, Collection[str]] = {
            "Columns": self._columns(),
            "Samples at each visit": self._grid(),
            "Model": [summary.model, f"{summary.residual_df} residual degrees of freedom"],
            "Tests": [f"{h.question.name}: {h.question.text}" for h in self.design.tests],
            "Contrasts": [
                f"{h.question.name}: {h.question.direction}" for h in self.design.contrasts
            ],
            "Notes": self.notes,
        }
        blocks = ["\n  ".join([title, *lines]) for title, lines in sections.items() if lines]
        return "\n\n".join([f"Read {genes:,} genes in {samples:,} samples.", *blocks])

    def _columns(self) -> list[str]:
        names, layout, summary = self.dataset.columns, self.design.layout, self.design.summary
        lines = []
        if names.subject:
            count = int(layout.subject[-1]) + 1
            kind = "sampled repeatedly" if summary.repeated else "each sampled once"
            lines.append(f"{names.subject}: subject; {count} subject{'s' * (count > 1)}, {kind}")
        if names.time:
            kind = "numeric" if layout.timed else "ordered labels"
            visits = summary.visits
            shown = visits if len(visits) <= 24 else (*visits[:3], "…", visits[-1])
            number = f"{len(visits)} visit{'s' * (len(visits) > 1)}"
            lines.append(f"{names.time}: time, {kind}; {number}: {', '.join(shown)}")
        for factor in layout.factors:
            reference, *others = factor.levels
            where = f", {'within' if factor.within else 'between'} subjects" * layout.repeated
            levels = ", ".join([f"{reference} (the reference)", *others])
            lines.append(f"{factor.name}: group{where}; {levels}")
        if (trait := layout.trait) is not None:
            kind = "varies within subjects" if layout.trait_within else "one value for each subject"
            span = f"from {trait.min():g} to {trait.max():g}"
            lines.append(f"{trait.name}: trait{f', {kind}' * layout.repeated}; {span}")
        if layout.cage is not None:
            sizes = pd.Series(layout.subject).groupby(layout.cage).nunique()
            span = " to ".join(dict.fromkeys(map(str, (sizes.min(), sizes.max()))))
            members = "subjects" if names.subject else "samples"
            lines.append(f"{names.nested_in}: shared; {len(sizes)} of them, with {span} {members}")
        return lines + [f"{name}: covariate, {kind}" for name, kind in summary.covariates.items()]

    def _grid(self) -> list[str]:
        grid = self.grid
        cells = grid.astype(str).replace("0", "-").rename_axis(columns=None)
        labels = grid.index.to_frame(index=False)
        labels = labels.loc[:, labels.ne("").any()]
        layout = self.design.layout
        if layout.cage is not None and layout.names.subject:
            cages = (layout.cage_labels[cage] for cage in layout.cage)
            cage_of = dict(zip(layout.samples["subject"], cages, strict=True))
            labels.insert(0, layout.names.nested_in, labels["subject"].map(cage_of), True)
        table = pd.concat([labels, cells.reset_index(drop=True)], axis=1)
        return table.to_string(index=False, col_space=3).splitlines()


@dataclass(frozen=True, repr=False)
class CheckedParts:
    """With `split_by`: each value's own study, or why it cannot be analysed."""

    parts: dict[str, Checked]
    failures: dict[str, str]

    def __repr__(self) -> str:
        texts = {value: repr(part) for value, part in self.parts.items()}
        texts |= {value: f"Cannot be analysed. {why}" for value, why in self.failures.items()}
        return "\n\n".join(f"== {value} ==\n{text}" for value, text in texts.items())


def check(
    counts: CountsInput = None,
    samples: SheetInput | None = None,
    *,
    config: str | Path | None = None,
    out: str | Path | None = None,
    **options: Any,
) -> Checked | CheckedParts:
    """Read a study and build its design. Takes the options of `run`, or those of `profiles`."""
    request = request_for(None, counts, samples, config, out, options)
    settings = request.settings.resolved()
    if settings.split_by is None:
        return _checked(read(request.counts, request.samples, settings), settings)
    parts, failures = {}, {}
    studies = read_parts(
        request.counts,
        request.samples,
        settings,
        settings.split_by,
        values_are_counts=settings.values_are_counts,
        progress=Progress(),
    )
    settings, notes = settled_for_all(studies, settings)
    for value, study in studies.items():
        try:
            if isinstance(study, InputError):
                raise study
            noted = replace(study, notes=study.notes + notes)
            parts[value] = _checked(noted, part_settings(settings, value))
        except InputError as error:
            failures[value] = error
    if not parts:
        raise next(iter(failures.values()))
    return CheckedParts(parts, {value: str(error) for value, error in failures.items()})


def _checked(dataset: Dataset, settings: RunSettings | ProfileSettings) -> Checked:
    dataset = without_failed_libraries(dataset, settings)
    return Checked(dataset, build_design(dataset, settings))
