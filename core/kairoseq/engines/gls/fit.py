"""A study fitted by either method, and its hypotheses tested against the bootstrap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay import Assay
from kairoseq.design.model import Design
from kairoseq.engines.fit import Fit, MethodRecord, Submodels, Test
from kairoseq.engines.gls import diagnostics
from kairoseq.engines.gls.bootstrap import bootstrap, preview_test
from kairoseq.engines.gls.method import Method
from kairoseq.engines.gls.moderated import Moderated
from kairoseq.engines.gls.null import Null
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.engines.gls.preparation import prepare_genes
from kairoseq.engines.gls.rmrnaseq import Published
from kairoseq.engines.gls.sandwich import Sandwich
from kairoseq.engines.gls.solver import Batch, Solutions
from kairoseq.engines.gls.submodels import Restrictions, term_rows
from kairoseq.engines.gls.wald import Wald
from kairoseq.engines.gls.wording import methods_text
from kairoseq.engines.stretches import NoisyStretches
from kairoseq.kernels.blocks import from_blocks, pack, unpack
from kairoseq.progress import NullPreview, Progress, Stage

_TYPICAL_BLOCKS = 8

Summary = Callable[[Solutions, Floats], tuple[Floats, ...]]  # of solutions and their σ²


@dataclass(frozen=True)
class GlsEngine:
    options: GlsOptions

    def fit(self, assay: Assay, design: Design, progress: Progress) -> "GlsFit":
        options = self.options
        genes = prepare_genes(assay, design, options, progress)
        method: Method = (
            Published(genes, options, progress)
            if options.method == "rmrnaseq"
            else Moderated(genes, assay, design, options, progress)
        )
        return GlsFit(assay, design, method, options, progress)


class GlsFit(Fit):
    """One bootstrap serves all that the design asks. Another hypothesis costs another."""

    def __init__(
        self, assay: Assay, design: Design, method: Method, options: GlsOptions, progress: Progress
    ) -> None:
        self.assay, self.design = assay, design
        self._method, self._options, self._progress = method, options, progress
        # One fitted mean is bootstrapped with the hypotheses, for the intervals around the curves.
        self._typical_mean = design.grid_matrix[len(design.grid_matrix) // 2][None]
        self._term_rows = term_rows(design)
        hypotheses = design.tests + design.contrasts
        compared = [each.matrix for each in hypotheses]
        compared += [part for each in hypotheses for part in each.matrices[1:]]
        asked = compared + [design.misfit] * (len(design.misfit) > 0)
        asked += [*self._term_rows.values(), self._typical_mean]
        rows = np.vstack(
            [*(row for each in design.contrasts for row in each.matrices), design.grid_matrix]
        )
        wald, row_wald = method.genes.wald(asked), method.genes.wald(list(rows[:, None]))

        def summarise(solutions: Solutions, variances: Floats) -> tuple[Floats, ...]:
            return (
                solutions.coefficients,
                wald.statistics(solutions) / variances,
                np.sqrt(row_wald.variances(solutions) * variances),
            )

        with progress.stage("Testing", method.genes.blocks) as stage:
            self._solution, statistics, errors = self._solve(summarise, stage)
        if options.method == "moderated":
            self._allow_for_noisy_genes(compared)
        unanswered = self._unanswered([*asked, *rows[:, None]])
        self.converged = np.all(np.isfinite(np.hstack([statistics, errors])) | unanswered, axis=1)
        failed = ~self.converged
        self._solution[failed] = statistics[failed] = errors[failed] = np.nan
        self.coefficients = self.estimates(np.eye(self._rank))
        self.variance_components = method.description.variance_components
        self._errors = dict(zip(map(np.ndarray.tobytes, rows), errors.T, strict=True))
        nulls, self._tests = self._bootstrap(asked, wald, statistics, previewed=len(design.tests))
        with progress.stage("Checking the fit") as stage:
            self.record = self._record(nulls, stage)

    def test(self, matrix: Floats) -> Test:
        if matrix.tobytes() not in self._tests:
            wald = self._method.genes.wald([matrix])
            (statistics,) = self._solve(lambda solutions, s2: (wald.statistics(solutions) / s2,))
            self._tests |= self._bootstrap([matrix], wald, statistics, previewed=0)[1]
        return self._tests[matrix.tobytes()]

    def standard_errors(self, rows: Floats) -> Floats:
        if all(row.tobytes() in self._errors for row in rows):
            return np.column_stack([self._errors[row.tobytes()] for row in rows])
        wald = self._method.genes.wald(list(rows[:, None]))
        return self._solve(lambda solutions, s2: (np.sqrt(wald.variances(solutions) * s2),))[0]

    def covariance(self, rows: Floats) -> Floats:
        (flat,) = self._solve(partial(_project, rows))
        covariance = flat.reshape(-1, len(rows), len(rows))
        unanswered = self._unanswered(list(rows[:, None]))
        if unanswered.any():
            covariance[unanswered[:, None] | unanswered[:, :, None]] = np.nan
        return covariance

    def typical_covariances(self, rows: Floats) -> Floats:
        """As `covariance`, for a spread of the genes that can estimate all rows, in no order."""
        genes = self._method.genes
        blocks = genes.spread(_TYPICAL_BLOCKS)
        flat = from_blocks(self._map(partial(_project, rows), None, blocks)[0])
        if (unanswered := genes.unanswered([rows])) is not None:
            flat = flat[~unanswered[blocks].ravel()]
        return flat[np.isfinite(flat[:, 0])].reshape(-1, len(rows), len(rows))

    def estimates(self, rows: Floats) -> Floats:
        estimates = self._solution @ rows.T
        np.copyto(estimates, np.nan, where=self._unanswered(list(rows[:, None])))
        return estimates

    def margins(self, rows: Floats) -> Floats:
        critical = self.test(self._typical_mean).null.quantile(0.05)
        return self.standard_errors(rows) * np.sqrt(critical)

    def term_p(self, genes: Ints, included: Mask, asked: Mask) -> Floats:
        statistics = self._restrictions.statistics(genes, included)
        p = np.full(asked.shape, np.nan)
        for column, row in self._term_rows.items():
            wanted = asked[:, column]
            p[wanted, column] = self.test(row).null.p_value(statistics[wanted, column])
        return p

    def submodels(self, included: Mask) -> Submodels:
        return self._restrictions.submodels(included)

    @property
    def _rank(self) -> int:
        return self.design.matrix.shape[1]

    @cached_property
    def _restrictions(self) -> Restrictions:
        return Restrictions(self)

    def _allow_for_noisy_genes(self, matrices: Sequence[Floats]) -> None:
        genes = self._method.genes
        if not self.design.layout.repeated:
            self.inflation = NoisyStretches(self.assay, self.design).inflation
        elif Sandwich.applies_to(genes.solver):
            with self._progress.stage("Comparing subjects", genes.blocks) as stage:
                self.inflation = Sandwich(self._method, matrices, stage).inflation

    def _unanswered(self, matrices: Sequence[Floats]) -> Mask:
        """Genes × hypotheses, or one False for all."""
        genes = self._method.genes
        blocks = genes.unanswered(matrices)
        return np.zeros((1, 1), dtype=bool) if blocks is None else genes.unblock(blocks)

    def _solve(self, summarise: Summary, stage: Stage | None = None) -> list[Floats]:
        """Genes × rows of whatever is taken from the solutions and σ². These are not kept."""
        return [self._method.genes.unblock(blocks) for blocks in self._map(summarise, stage)]

    def _map(
        self, summarise: Summary, stage: Stage | None, blocks: Ints | None = None
    ) -> tuple[Floats, ...]:
        method, genes = self._method, self._method.genes
        errors = self.assay.shared_errors_of(self.design.matrix)
        shared = pack(errors.T @ errors)[:, None]

        def work(batch: Batch) -> tuple[Floats, ...]:
            solutions = genes.solver.solve(batch, method.covariances(batch))
            solutions.coefficients[:] += genes.ordinary_coefficients[batch.blocks]
            variances = method.variances[batch.blocks]
            if len(errors):
                solutions.covariance[:] += shared / variances
            return summarise(solutions, variances)

        stage = stage or Stage("", genes.blocks, lambda _: self.heartbeat())
        return genes.map(work, stage, blocks)

    def _bootstrap(
        self, matrices: Sequence[Floats], wald: Wald, statistics: Floats, previewed: int
    ) -> tuple[list[Null], dict[bytes, Test]]:
        method, options = self._method, self._options
        observed = np.maximum(statistics.T, 0, order="C")

        def preview(counts: Ints) -> dict[str, NullPreview]:
            return {
                test.question.name: preview_test(own, f, len(test.matrix), method.tail_df, options)
                for test, own, f in zip(
                    self.design.tests[:previewed], counts, observed, strict=False
                )
            }

        nulls = bootstrap(method, wald, options, self._progress, preview)
        return nulls, {
            matrix.tobytes(): Test(f, null.p_value(f), null)
            for matrix, f, null in zip(matrices, observed, nulls, strict=True)
        }

    def _record(self, nulls: list[Null], stage: Stage) -> MethodRecord:
        genes, described, design = self._method.genes, self._method.description, self.design
        tables = diagnostics.collect(genes, design, described, nulls, self._options, stage)
        tables["mean_variance"] = tables["mean_variance"][self.converged].reset_index(drop=True)
        positions = [] if described.positions is None else described.positions.tolist()
        return MethodRecord(
            methods=methods_text(design, described, self._options, genes),
            estimates={"engine": "repeated-measures", **described.estimates},
            gene_estimates=described.columns,
            diagnostics=tables,
            time_positions=dict(zip(design.layout.visits, positions, strict=False)),
            quality_weights=described.quality_weights,
            notes=described.notes,
        )


def _project(rows: Floats, solutions: Solutions, variances: Floats) -> tuple[Floats]:
    packed = (solutions.covariance * variances).transpose(0, 2, 1)
    blocks, lanes, _ = packed.shape
    projected = rows @ unpack(packed.reshape(blocks * lanes, -1), solutions.rank) @ rows.T
    return (projected.reshape(blocks, lanes, -1).transpose(0, 2, 1),)
