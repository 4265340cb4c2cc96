"""The data sets: for each truth and number of subjects, as many as are asked for."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.calibration import awkward
from benchmarks.calibration.real import LPS_TIMES, lps_fits, real_study
from kairoseq.arrays import Floats, Ints
from kairoseq.planning import SimulatedStudy, simulate_study
from kairoseq.planning.effects import Effects, draw_effects, thin
from kairoseq.planning.population import draw_counts, typical_population
from kairoseq.planning.schedule import draw_schedule, numbered
from kairoseq.settings.planning import SimulationSettings

TESTS = ("group", "time", "interaction")
_SIMULATED_GENES = 2000
_REAL_GENES = 4000
_COMMON: dict[str, Any] = {
    "genes": _SIMULATED_GENES,
    "times": "0,1,2,3",
    "changed": 0.2,
    "shape": "random",
    "effect_size": 0.6,
    "effect_spread": 0,
    "separate_effects": True,
    "missed": 0,
    "covariates": 0,
}


@dataclass(frozen=True)
class Truth:
    title: str
    # In the study's `truth`, NaN marks a gene that is not scored for that test.
    draw: Callable[[int, np.random.Generator], SimulatedStudy]
    sizes: tuple[int, ...] = (3, 5, 10, 20)
    real: bool = False


def plan(subjects: int, **options: Any) -> SimulationSettings:
    return SimulationSettings(**{**_COMMON, "subjects": subjects, **options})


def as_study(
    counts: Ints, sheet: pd.DataFrame, truth: pd.DataFrame, effects: Floats
) -> SimulatedStudy:
    ids = pd.Index(numbered("gene", len(counts)), name="gene_id")
    table = pd.DataFrame(counts, index=ids, columns=list(sheet["sample"]))
    return SimulatedStudy(table, sheet, truth.set_index(ids).reset_index(), effects)


def _negative_binomial(subjects: int, rng: np.random.Generator, **options: Any) -> SimulatedStudy:
    return simulate_study(plan(subjects, seed=int(rng.integers(2**31)), **options))


def _irregular(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    # Any spline holds a straight line exactly. Where the groups' lines cross, though, their average
    # difference depends on the times averaged over, so those genes cannot judge the group test.
    study = _negative_binomial(
        subjects, rng, jitter=1, dropout=0.2, shape="linear", effect_size=0.9
    )
    group = study.truth["group"].astype(float).mask(study.truth["interaction"])
    return replace(study, truth=study.truth.assign(group=group))


def _one_way(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    """Every effect is a rise: with time, in the treated group, or faster in that group."""
    settings = plan(subjects, changed=0.1, shape="linear", effect_size=1, effect_spread=0.5)
    population, schedule = typical_population(settings, rng), draw_schedule(settings, rng)
    drawn = [draw_effects(population.reads, settings, rng, (test,)) for test in TESTS]
    rises = sum(each.cells * np.sign(each.cells[:, -1:, -1:]) for each in drawn)
    effects = replace(drawn[0], cells=np.asarray(rises))
    planted = effects.at(schedule.group, schedule.position)
    counts = draw_counts(population, schedule, planted, np.ones(len(schedule.sheet)), rng)
    return as_study(counts, schedule.sheet, effects.truth(), planted)


def _unequal(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    """The treated subjects have twice the biological variance of twice as many controls."""
    settings = plan(2 * subjects)
    population, schedule = typical_population(settings, rng), draw_schedule(settings, rng)
    effects = draw_effects(population.reads, settings, rng)
    planted = effects.at(schedule.group, schedule.position)
    samples = len(schedule.sheet)
    extra = rng.normal(0, np.sqrt(population.lasting), (samples, settings.genes))[schedule.subject]
    extra += rng.normal(0, np.sqrt(population.fading + population.passing), extra.shape)
    levels = planted + extra.T * schedule.group
    counts = draw_counts(population, schedule, levels, np.ones(samples), rng)
    kept = schedule.subject < 3 * subjects
    return as_study(counts[:, kept], schedule.sheet[kept], effects.truth(), planted[:, kept])


def _lps_scenario(correlation: str, subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    fits, settings = lps_fits(correlation), plan(subjects, times=LPS_TIMES)
    schedule = draw_schedule(settings, rng)
    genes = rng.choice(len(fits.roots), settings.genes, replace=False)
    level = fits.coefficients.to_numpy()[genes] @ fits.design.mean().to_numpy()
    effects = draw_effects(level, settings, rng)
    planted = effects.at(schedule.group, schedule.position)
    sizes = rng.choice(fits.sizes, len(schedule.sheet))
    counts = fits.draw(genes, level[:, None] + planted, sizes, rng)
    return as_study(counts, schedule.sheet, effects.truth(), planted)


def relabelled(
    name: str, subjects: int, rng: np.random.Generator, **options: Any
) -> SimulatedStudy:
    """Real subjects dealt at random into two groups, with effects planted by thinning.

    A label drawn at random is independent of every gene, so the nulls of group and interaction are
    exactly true, and the study's own groups become variation between subjects. Balancing the deal
    within those groups would keep that variation in the error but out of the estimate, and flatter
    every method. The real changes over time remain, unknown, so time is not scored.
    """
    counts, sheet = real_study(name)
    dealt = rng.permutation(sheet["subject"].unique())[: 2 * subjects]
    group = sheet["subject"].map(dict(zip(dealt, np.arange(len(dealt)) % 2, strict=True)))
    used = group.notna().to_numpy()
    sheet, group = sheet[used].reset_index(drop=True), group[used].to_numpy(np.int64)
    counts = counts[rng.choice(len(counts), _REAL_GENES, replace=False)][:, used]
    times, visit = np.unique(sheet["time"], return_inverse=True)
    settings = plan(subjects, times=times.tolist(), **options)
    effects: Effects = draw_effects(counts.mean(axis=1), settings, rng, ("group", "interaction"))
    planted = effects.at(group, visit.astype(float))
    return as_study(
        thin(counts, planted, rng),
        sheet.assign(group=np.array(["control", "treated"])[group]),
        effects.truth().drop(columns="time"),
        planted,
    )


def _simulated(title: str, **options: Any) -> Truth:
    return Truth(title, partial(_negative_binomial, **options))


TRUTHS = {
    "car1": Truth("Paper, CAR1", partial(_lps_scenario, "car1")),
    "unstructured": Truth("Paper, unstructured", partial(_lps_scenario, "unstructured")),
    # After Wynn et al. (2022): natural-log effects of 1/3, 2/3 and 1 at the later visits.
    "intercepts": _simulated(
        "Random intercepts", serial_share=0, shape="linear", effect_size=1 / np.log(2)
    ),
    "slopes": _simulated("Random slopes", subject_share=0.3, serial_share=0, slope_share=0.35),
    "dropouts": _simulated("Dropouts", dropout=0.3, missed=0.1),
    "irregular": Truth("Irregular times", _irregular),
    "low-counts": _simulated("Low counts", depth=8),
    "outlier": _simulated("Outlying sample", outliers=1),
    "one-way": Truth("One-way effects", _one_way),
    "unequal": Truth("Unequal groups", _unequal, (3, 5, 10)),
    "zeros": Truth("Zeros", awkward.zeros, (3, 10)),
    "heavy-tails": Truth("Heavy tails", awkward.heavy_tails, (3, 10)),
    "small-group": Truth("Two subjects, spline", awkward.small_group, (12,)),
    "courses": Truth("Subjects' own curves", awkward.courses, (5, 20)),
    "late-variance": Truth("Late variance", awkward.late_variance, (3, 5)),
    "covariates": Truth("Covariates", awkward.covariates, (5, 10)),
    "three-groups": Truth("Three groups", awkward.three_groups, (3, 10)),
    "crossover": Truth("Crossover", awkward.crossover, (3, 10)),
    "lps": Truth("Real: LPS", partial(relabelled, "lps"), (3, 4), real=True),
    "muscle": Truth(
        "Real: muscle", partial(relabelled, "muscle_exercise_t2d"), (3, 5, 10, 19), real=True
    ),
}


def generator(*names: object) -> np.random.Generator:
    """A stream of its own for each combination of names."""
    return np.random.default_rng([zlib.crc32(str(name).encode()) for name in names])
