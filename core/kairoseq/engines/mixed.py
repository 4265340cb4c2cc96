"""A mixed model for each feature by itself, where they are too few to learn from each other."""

from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay import Assay
from kairoseq.design.model import Design
from kairoseq.engines.fit import Fit, MethodRecord, Submodels, Test
from kairoseq.engines.glm.fit import FDistribution
from kairoseq.engines.variance_components import Blocks, fit_mixed
from kairoseq.layout import Layout
from kairoseq.layout.resemblance import codes
from kairoseq.progress import Progress
from kairoseq.words import in_words

_KEPT_BY_NEXT_VISIT = 0.5  # of a subject's passing deviation


@dataclass(frozen=True)
class MixedEngine:
    sampling_variances: Floats  # known, and shaped like the assay's values

    def fit(self, assay: Assay, design: Design, progress: Progress) -> "MixedFit":
        return MixedFit(assay, design, self.sampling_variances, progress)


class MixedFit(Fit):
    def __init__(self, assay: Assay, design: Design, known: Floats, progress: Progress) -> None:
        self.assay, self.design = assay, design
        layout = design.layout
        blocks = Blocks(layout.subject if layout.cage is None else layout.cage)
        named = _patterns(layout, blocks)
        matrix, patterns = blocks.of(design.matrix), np.array(list(named.values()))
        self._models = []
        with progress.stage("Fitting mixed models", len(known)) as stage:
            for values, own in zip(assay.values, known, strict=True):
                self._models.append(
                    fit_mixed(blocks.of(values), matrix, patterns, blocks.diagonal(own))
                )
                stage.advance()
        self._residual_df = len(design.matrix) - design.matrix.shape[1]
        self.converged = np.array([model.converged for model in self._models])
        self.coefficients = np.array([model.coefficients for model in self._models])
        variances = np.array([model.variances for model in self._models])
        self.record = MethodRecord(
            "Each was fitted by itself, by REML, in a linear mixed model with the variance of "
            f"sampling cells and with variances for {in_words(named)}. Standard errors and "
            "degrees of freedom allow for estimating these, after Kenward and Roger (1997).",
            estimates={},
            gene_estimates={
                f"variance_{name}": v for name, v in zip(named, variances.T, strict=True)
            },
        )

    def test(self, matrix: Floats) -> Test:
        estimates = self.estimates(matrix)
        scaled = np.linalg.solve(self.covariance(matrix), estimates[..., None])[..., 0]
        statistic, null = (estimates * scaled).mean(axis=1), self._null(matrix)
        return Test(statistic, null.p_value(statistic), null)

    def covariance(self, rows: Floats) -> Floats:
        return np.array([rows @ model.covariance @ rows.T for model in self._models])

    def standard_errors(self, rows: Floats) -> Floats:
        return np.sqrt([np.sum(rows @ model.covariance * rows, axis=1) for model in self._models])

    def margins(self, rows: Floats) -> Floats:
        quantiles = np.column_stack([self._null(row[None]).quantile(0.05) for row in rows])
        return np.asarray(self.standard_errors(rows) * np.sqrt(quantiles))

    def term_p(self, genes: Ints, included: Mask, asked: Mask) -> Floats:
        raise NotImplementedError("No terms are selected among so few features.")

    def submodels(self, included: Mask) -> Submodels:
        raise NotImplementedError("No terms are selected among so few features.")

    def _null(self, rows: Floats) -> FDistribution:
        freedom = np.array([model.freedom(rows) for model in self._models])
        return FDistribution(len(rows), np.clip(freedom, 1, self._residual_df))


def _patterns(layout: Layout, blocks: Blocks) -> dict[str, Floats]:
    """What samples may share. A level that is no other than an earlier one is left out."""
    series = codes(layout.subject, layout.series)
    levels = {
        "sample": np.arange(len(series)),
        "subject": layout.subject,
        "series": series,
        "visit": codes(series, layout.visit),
        "cage": layout.subject if layout.cage is None else layout.cage,
    }
    patterns: dict[str, Floats] = {}
    for name, level in levels.items():
        shared = (blocks.distances(level) == 0).astype(np.float64)
        if not any(np.array_equal(shared, other) for other in patterns.values()):
            patterns[name] = shared
    visits_each = len(np.unique(levels["visit"])) / (series.max() + 1)
    if visits_each > 3:
        # Where subjects have times of their own, many of the study's visits pass between theirs.
        steps = blocks.distances(layout.visit) * visits_each / len(layout.visits)
        patterns["drift"] = (blocks.distances(series) == 0) * _KEPT_BY_NEXT_VISIT**steps
    return patterns
