"""Our tests for repeated samples, from the covariance and bootstrap of `run`."""

from dataclasses import dataclass, replace

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay.preparation import Prepared
from kairoseq.design.model import Design, Hypothesis
from kairoseq.design.naming import uniquely_named
from kairoseq.engines.glm.model import CurveModel, Selected
from kairoseq.engines.gls.null import Null
from kairoseq.engines.gls.study import StudyFit, fit_study
from kairoseq.parallel import chunks
from kairoseq.progress import Progress
from kairoseq.results import Question
from kairoseq.settings import AnalysisSettings, ProfileSettings, RunSettings

_CELLS_AT_ONCE = 2**20


@dataclass(kw_only=True)
class SubjectModel(CurveModel):
    """A smaller model is fitted by generalised least squares, with the full one's covariance."""

    study: StudyFit
    covariance: Floats
    nulls: dict[int, Null]  # of each free column's F

    def joint_test(self, hypothesis: Hypothesis) -> tuple[Floats, Floats]:
        outcome = self.study.outcomes[hypothesis.question.name]
        return outcome.statistic, outcome.p_value

    def term_p(self, genes: Ints, included: Mask, asked: Mask) -> Floats:
        statistics = np.empty(asked.shape)
        for part in self._parts(genes):
            coefficients, covariance = self._restrict(genes[part], included[part])
            statistics[part] = coefficients**2 / np.einsum("gjj->gj", covariance)
        p = np.full(asked.shape, np.nan)
        for column, null in self.nulls.items():
            p[asked[:, column], column] = null.p_value(statistics[asked[:, column], column])
        return p

    def refit(self, included: Mask) -> Selected:
        design = self.design
        coefficients, margin = self.coefficients.copy(), self.study.curves.margin.copy()
        simpler = np.flatnonzero(~included.all(axis=1))
        for part in self._parts(simpler):
            genes = simpler[part]
            coefficients[genes], covariance = self._restrict(genes, included[genes])
            covariance *= included[genes, None, :]
            margin[genes] *= np.sqrt(
                self._on_grid(covariance) / self._on_grid(self.covariance[genes])
            )
        # The curves' share of the variance that covariates leave, between and within subjects.
        explained = np.var((coefficients * design.free) @ design.matrix.T, axis=1)
        unexplained = np.var(self.observed - coefficients @ design.matrix.T, axis=1)
        return Selected(coefficients, margin, explained / (explained + unexplained))

    def _restrict(self, genes: Ints, included: Mask) -> tuple[Floats, Floats]:
        """Coefficients and covariances. A column left out has 0, with a variance of 1."""
        precision = np.linalg.inv(self.covariance[genes])
        scores = np.einsum("gjk,gk->gj", precision, self.coefficients[genes]) * included
        both = included[:, :, None] & included[:, None, :]
        covariance = np.linalg.inv(np.where(both, precision, np.eye(included.shape[1])))
        return np.einsum("gjk,gk->gj", covariance, scores), covariance

    def _on_grid(self, covariance: Floats) -> Floats:
        rows = self.design.grid_matrix
        products = np.einsum("ij,ik->ijk", rows, rows).reshape(len(rows), -1)
        return covariance.reshape(len(covariance), -1) @ products.T

    def _parts(self, genes: Ints) -> list[slice]:
        return chunks(len(genes), max(1, _CELLS_AT_ONCE // self.covariance[0].size))


def fit_subjects(
    prepared: Prepared, design: Design, settings: ProfileSettings, progress: Progress
) -> SubjectModel:
    shared = RunSettings(**settings.model_dump(include=set(AnalysisSettings.model_fields)))
    contrasts = _term_contrasts(design)
    study = fit_study(
        prepared, replace(design, contrasts=contrasts), shared, progress, keep_covariance=True
    )
    assert study.covariance is not None
    described = study.description
    positions = [] if described.positions is None else described.positions.tolist()
    trend = study.diagnostics["mean_variance"][study.ok].reset_index(drop=True)
    return SubjectModel(
        design=design,
        study=study,
        covariance=study.covariance,
        nulls={
            int(column): study.outcomes[contrast.question.name].null
            for column, contrast in zip(np.flatnonzero(design.free), contrasts, strict=True)
        },
        coefficients=study.coefficients,
        converged=study.ok,
        observed=prepared.log_cpm,
        gene_estimates=dict(described.columns),
        estimates=described.estimates | {"engine": "repeated-measures"},
        diagnostics=study.diagnostics | {"mean_variance": trend},
        time_positions=dict(zip(design.layout.visits, positions, strict=False)),
        quality_weights=described.quality_weights,
    )


def _term_contrasts(design: Design) -> tuple[Hypothesis, ...]:
    """What each term adds to those before it. Its bootstrap F judges that term in any model."""
    order = np.argsort(design.free, kind="stable")
    rows = np.linalg.qr(design.matrix[:, order]).R[:, np.argsort(order)]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    contrasts = (
        Hypothesis(Question("term", "custom", "", ""), row[None], row[None])
        for row in rows[design.free[order]]
    )
    return uniquely_named(contrasts, {test.question.name.casefold() for test in design.tests})
