"""Simulated studies with known truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Columns, Dataset
from kairoseq.planning.effects import draw_effects
from kairoseq.planning.population import Population, cage_effects, draw_counts, typical_population
from kairoseq.planning.schedule import draw_schedule, numbered
from kairoseq.settings.planning import SimulationSettings

_OUTLIER_NOISE = 3.0
_COVARIATE_REACH = 0.1  # the share of genes that a covariate acts on
_COVARIATE_EFFECT = 0.3  # the standard deviation of its log2 effects


@dataclass(frozen=True)
class SimulatedStudy:
    counts: pd.DataFrame  # genes × samples, indexed by `gene_id`
    samples: pd.DataFrame  # `sample`, `subject`, `group` (if several), `time`, `cage`, covariates
    truth: pd.DataFrame  # `gene_id`, whether each test's null is false, the response's `shape`
    effects: Floats  # the true log2 effects of group and time: genes × samples
    covariates: tuple[str, ...] = ()
    randomised: bool = False
    given: pd.DataFrame | None = None  # which genes were given each kind of effect, by row

    @property
    def options(self) -> dict[str, Any]:
        """The options of an analysis that name this study's columns."""
        roles = {role: role for role in ("subject", "time", "group") if role in self.samples}
        cages = {"nested_in": "cage"} if "cage" in self.samples else {}
        trial = {"randomised": True} if self.randomised else {}
        return {**roles, "covariate": self.covariates, **cages, **trial}

    def dataset(self) -> Dataset:
        return Dataset(
            counts=self.counts.to_numpy(dtype=np.float64),
            genes=self.counts.index.to_frame(index=False),
            samples=self.samples.astype(str).set_index("sample", drop=False),
            columns=Columns(
                "subject",
                "time",
                self.options.get("group"),
                self.covariates,
                nested_in=self.options.get("nested_in"),
            ),
        )


def simulate_study(settings: SimulationSettings) -> SimulatedStudy:
    """Simulate a study of typical genes."""
    rng = np.random.default_rng(settings.seed)
    return simulate_population(typical_population(settings, rng), settings, rng)


def simulate_population(
    population: Population,
    settings: SimulationSettings,
    rng: np.random.Generator,
    noise_levels: Floats | None = None,
) -> SimulatedStudy:
    """Simulate a study of these genes. Each sample takes one of `noise_levels` at random."""
    schedule = draw_schedule(settings, rng)
    genes, samples = len(population.reads), len(schedule.sheet)
    effects = draw_effects(population.reads, settings, rng)
    planted = effects.at(schedule.group, schedule.position)

    shape = (genes, settings.covariates)
    slopes = rng.normal(0, _COVARIATE_EFFECT, shape) * (rng.random(shape) < _COVARIATE_REACH)
    nuisance = slopes @ schedule.covariates.to_numpy(dtype=np.float64).T
    if schedule.cage is not None:
        nuisance += cage_effects(population, schedule.cage, settings.cage_share, rng)
    noise = np.ones(samples) if noise_levels is None else rng.choice(noise_levels, samples)
    noise[rng.permutation(samples)[: settings.outliers]] = _OUTLIER_NOISE
    counts = draw_counts(population, schedule, planted + nuisance, noise, rng)

    ids = pd.Index(numbered("gene", genes), name="gene_id")
    return SimulatedStudy(
        counts=pd.DataFrame(counts, index=ids, columns=list(schedule.sheet["sample"])),
        samples=schedule.sheet,
        truth=effects.truth().assign(shape=effects.shapes).set_index(ids).reset_index(),
        effects=planted,
        covariates=tuple(schedule.covariates),
        randomised=settings.randomised,
        given=effects.given,
    )
