"""How abundant and how variable genes are, and counts drawn from that."""

from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.planning.schedule import Schedule
from kairoseq.settings.planning import TYPICAL_DEPTH, SimulationSettings

# Natural-log spreads, rounded from studies of pig blood and of human blood and muscle.
_ABUNDANCE_SPREAD = 1.7
_VARIABILITY_SPREAD = 0.42
_DEPTH_SPREAD = 0.25
_SHARE_CONCENTRATION = 6  # of the Dirichlet that varies the shares of variance between genes
_NEIGHBOUR_CORRELATION = 0.6  # of the fading part, across the mean gap between visits
_LEAST_DISPERSION = 1e-6
_MOST_READS = 1e12


@dataclass(frozen=True)
class Population:
    """One entry a gene. Variances are of log2 expression, without the noise of counting."""

    reads: Floats  # in a sample of average depth
    lasting: Floats  # a subject's own level
    fading: Floats  # shared by visits that are close together
    slope: Floats  # a subject's own trend, averaged over the visits
    passing: Floats  # one sample's alone


def typical_population(settings: SimulationSettings, rng: np.random.Generator) -> Population:
    abundance = rng.lognormal(0, _ABUNDANCE_SPREAD, settings.genes)
    rare_genes_vary_more = 0.75 + 40 / (abundance * TYPICAL_DEPTH + 5)
    spread = settings.variability * rng.lognormal(0, _VARIABILITY_SPREAD, settings.genes)
    shares = [settings.subject_share, settings.serial_share, settings.slope_share]
    concentrations = _SHARE_CONCENTRATION * np.array([*shares, 1 - sum(shares)])
    parts = rng.dirichlet(concentrations, settings.genes).T * spread**2 * rare_genes_vary_more
    return Population(settings.depth * abundance, *parts)


def cage_effects(
    population: Population, cage: Ints, share: float, rng: np.random.Generator
) -> Floats:
    """Genes × samples, in log2: what cage mates have in common, on top of their own variation."""
    own = population.lasting + population.fading + population.slope + population.passing
    spread = np.sqrt(own * share / (1 - share))
    return (rng.normal(size=(len(own), cage.max() + 1)) * spread[:, None])[:, cage]


def draw_counts(
    population: Population,
    schedule: Schedule,
    log2_effects: Floats,
    sample_noise: Floats,
    rng: np.random.Generator,
) -> Ints:
    """Negative binomial counts around each subject's own course.

    `sample_noise` scales each sample's own standard deviation, and is 1 for an ordinary sample.
    """
    level = log2_effects.T + _subject_courses(population, schedule, rng)
    # Extra noise is normal on the log scale: more dispersion would also lower the mean log count.
    noisy = np.flatnonzero(sample_noise > 1)
    extra = np.outer(sample_noise[noisy] ** 2 - 1, population.passing + population.fading)
    level[noisy] += rng.normal(0, np.sqrt(extra))
    depth = rng.lognormal(0, _DEPTH_SPREAD, (len(level), 1))
    expected = np.minimum(np.exp2(level, out=level) * depth * population.reads, _MOST_READS)
    dispersion = np.maximum(population.passing * np.log(2) ** 2, _LEAST_DISPERSION)
    dispersion = dispersion * np.minimum(sample_noise, 1)[:, None] ** 2
    return rng.poisson(rng.gamma(1 / dispersion, expected * dispersion)).T


def _subject_courses(
    population: Population, schedule: Schedule, rng: np.random.Generator
) -> Floats:
    """Samples × genes."""
    subject, elapsed = schedule.subject, schedule.elapsed
    genes = len(population.reads)
    courses = rng.normal(size=(len(subject), genes))
    for sample in np.flatnonzero(np.diff(subject) == 0) + 1:
        kept = _NEIGHBOUR_CORRELATION ** (elapsed[sample] - elapsed[sample - 1])
        courses[sample] = kept * courses[sample - 1] + np.sqrt(1 - kept**2) * courses[sample]
    courses *= np.sqrt(population.fading)
    for variance, loading in (
        (population.lasting, np.ones(len(subject))),
        (population.slope, elapsed / np.sqrt(np.mean(elapsed**2))),
    ):
        own = rng.normal(size=(subject[-1] + 1, genes)) * np.sqrt(variance)
        courses += own[subject] * loading[:, None]
    return courses
