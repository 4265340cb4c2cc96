"""rmRNAseq, as published by Nguyen and Nettleton (2020)."""

from collections.abc import Iterator

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.correlations import CorrelationModel, Decay, Independent, Unstructured
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.method import Description
from kairoseq.engines.gls.moderated.learning import learn_mixture
from kairoseq.engines.gls.moderated.replicates import Replicates
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.engines.gls.positions import estimate_positions, given_positions
from kairoseq.engines.gls.solver import Batch, Solver, multiply
from kairoseq.engines.gls.voom import OrdinaryFit
from kairoseq.engines.gls.wald import Wald
from kairoseq.errors import InputError, listing
from kairoseq.kernels.blocks import from_blocks
from kairoseq.layout import tied_samples
from kairoseq.parallel import checkpoint
from kairoseq.progress import Progress, Stage
from kairoseq.stats.moderation import Prior, fit_prior

_BLOCKS_FOR_POSITIONS = 512


def check_applicable(solver: Solver, options: GlsOptions, *, counted: bool) -> None:
    layout = solver.schedule.layout
    if not counted:
        raise InputError("rmrnaseq is a method for counts. Use --method=moderated.")
    if layout.cage is not None:
        raise InputError(
            "rmrnaseq has no level above the subject. For --nested-in, use --method=moderated."
        )
    if solver.schedule.tied:
        raise InputError(
            *(
                f"Samples {listing(samples)} are from one subject at one time, which rmrnaseq "
                "cannot model. Add their counts together, or use --method=moderated."
                for samples in tied_samples(layout)
            ),
            source="design",
        )
    unstructured = options.correlation == "unstructured" and layout.repeated
    if unstructured and not Unstructured.estimable(solver):
        raise InputError(
            "An unstructured correlation needs a few shared visits, and more subjects seen at "
            "each pair of them than there are visits. Use --correlation=car1, or "
            "--method=moderated.",
            source="design",
        )


class GeneFits:
    """Every gene fitted under one correlation model, with its variance moderated."""

    def __init__(self, genes: Genes, model: CorrelationModel, stage: Stage) -> None:
        solver, genes = model.solver, genes.under(model.solver)

        def work(batch: Batch) -> tuple[Floats, ...]:
            fit = model.fit(batch)
            solutions = solver.solve(batch, fit.correlations)
            return fit.parameters, fit.failures, solutions.coefficients, solutions.squares

        self.model = model
        self.parameters, self.failures, corrections, squares = genes.map(work, stage)
        self.coefficients = genes.ordinary_coefficients + corrections
        self.own_variances = squares / solver.df
        self.prior = _prior(genes, self.own_variances)
        self.variances = self.prior.moderate(self.own_variances, solver.df)

    def noise(self, blocks: np.ndarray, random: np.random.Generator) -> Floats:
        covariances = self.model.correlations(self.parameters[blocks])
        covariances *= self.variances[blocks]
        return self.model.solver.draw(covariances, random)


def _prior(genes: Genes, variances: Floats) -> Prior:
    return fit_prior(variances.ravel()[: genes.count], genes.solver.df)


class Published:
    tail_df: float | None = None

    def __init__(self, genes: Genes, options: GlsOptions, progress: Progress) -> None:
        self.genes = genes
        self.description = Description()
        unstructured = None
        if Unstructured.estimable(genes.solver):
            with progress.stage("Fitting unstructured correlations", genes.blocks) as stage:
                unstructured = GeneFits(genes, Unstructured(genes.pair_solver), stage)
            self.description.correlations = from_blocks(unstructured.parameters, genes.count)

        if unstructured and options.correlation == "unstructured":
            fits = unstructured
        else:
            model = self._model(options, progress)
            with progress.stage("Fitting genes", genes.blocks) as stage:
                fits = GeneFits(genes, model, stage)
        self._fits = fits
        self._truth = (unstructured or fits).coefficients
        self._source = unstructured or self._other_source(options, progress)
        self.genes = genes.under(fits.model.solver)
        self.variances = fits.variances + fits.failures
        parameters, variances = genes.unblock(fits.parameters), genes.unblock(fits.variances)[:, 0]
        shared = np.maximum(fits.model.average(parameters), 0)
        self.description.variance_components = genes.variance_components(
            {"subject": shared * variances, "residual": (1 - shared) * variances}
        )
        self.description.columns = fits.model.describe(parameters) | {
            "s2": genes.unblock(fits.own_variances)[:, 0],
            "s2_moderated": variances,
        }
        self.description.estimates = {
            "prior_df": float(fits.prior.df) if np.isfinite(fits.prior.df) else None,
            "prior_variance": float(fits.prior.variance),
            "bootstrap_world": "unstructured" if unstructured else "parametric",
        }

    def _other_source(self, options: GlsOptions, progress: Progress) -> GeneFits | Replicates:
        """Drawing from the CAR1 fits would hide their misfit, which the bootstrap is there for."""
        genes, schedule = self.genes, self.genes.solver.schedule
        if not schedule.layout.repeated:
            return self._fits
        mixture = learn_mixture(genes, [schedule.observed_positions], options.seed, progress)
        with progress.stage("Preparing the bootstrap", genes.blocks) as stage:
            return Replicates(mixture, mixture.posteriors(stage))

    def _model(self, options: GlsOptions, progress: Progress) -> CorrelationModel:
        genes, solver = self.genes, self.genes.within_subjects().pair_solver
        positions = given_positions(options.time_positions, solver.schedule)
        if options.correlation == "independent" or not solver.schedule.layout.repeated:
            return Independent(genes.independent().pair_solver)
        if options.correlation == "car1" and not solver.schedule.layout.longitudinal:
            self.description.notes = (
                "A subject's samples are all from one time, so they are taken as equally "
                "correlated, in place of CAR1.",
            )
        if options.correlation == "exchangeable" or not solver.schedule.layout.longitudinal:
            return Decay.exchangeable(solver)
        if positions is None:
            correlations = self.description.correlations
            positions = estimate_positions(genes, correlations, _BLOCKS_FOR_POSITIONS, progress)
        self.description.positions = positions
        return Decay.serial(solver, positions)

    def covariances(self, batch: Batch) -> Floats:
        return self._fits.model.correlations(self._fits.parameters[batch.blocks])

    def null_statistics(self, random: np.random.Generator, wald: Wald) -> Iterator[Floats]:
        genes, solver = self.genes, self.genes.solver
        parts = genes.chunks
        draws = [self._draw(part, random) for part in parts]
        trend = genes.voom.trend(draws, genes.count)
        statistics, squares = [], []
        for part, draw in zip(parts, draws, strict=True):
            batch = genes.batch(part, genes.voom.weigh(draw, trend))
            fit = self._fits.model.fit(batch)
            solutions = solver.solve(batch, fit.correlations)
            solutions.coefficients[:] += draw.coefficients - self._truth[part]
            statistics.append(wald.statistics(solutions))
            squares.append(solutions.squares + fit.failures)
        variances = np.concatenate(squares) / solver.df
        variances = _prior(genes, variances).moderate(variances, solver.df)
        for part, statistic in zip(parts, statistics, strict=True):
            yield statistic / variances[part]

    def _draw(self, part: np.ndarray, random: np.random.Generator) -> OrdinaryFit:
        checkpoint()
        genes = self.genes
        log_cpm = self._source.noise(part, random)
        log_cpm /= genes.weighted[part, : genes.solver.samples]
        log_cpm += multiply(genes.design, self._truth[part])
        # Going to counts and back changes nothing, except that no count is negative.
        np.maximum(log_cpm, np.log2(0.5) - genes.log_scale[:, None], out=log_cpm)
        return genes.voom.fit(log_cpm)
