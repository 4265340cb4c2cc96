"""Truths with noise or a design that the planning simulator does not make."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.planning import SimulatedStudy
from kairoseq.planning.schedule import numbered

_GENES = 2000
_CHANGED, _EFFECT_SD = 0.2, 0.6
_LASTING_SD, _PASSING_SD, _COURSE_SD = 0.3, 0.25, 0.1


def zeros(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    """A fifth of the genes drop out at random, a tenth are off in a group, one visit is shallow."""
    sheet = _sheet([subjects] * 2)
    effects, truth = _effects(sheet, rng)
    kind = rng.random(_GENES)
    absent = rng.random(effects.shape) < rng.uniform(0.1, 0.7, (_GENES, 1)) * (kind < 0.2)[:, None]
    off = (kind > 0.9) & ~truth[["time", "interaction"]].any(axis=1).to_numpy()
    absent |= np.outer(off, sheet["group"] == "a")
    truth["group"] |= off
    depth = np.log2(0.4) * (sheet["time"] == 2).to_numpy()
    noise = np.where(absent, -np.inf, _noise(sheet, rng) + depth)
    study = _study(sheet, effects, truth, noise, rng)
    effects[off] = np.nan  # no interval can hold the ratio to nothing
    return study


def heavy_tails(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    """Passing noise is t with 3 degrees of freedom, and a fifth of the visits are missed."""
    sheet = _sheet([subjects] * 2)
    sheet = sheet[(rng.random(len(sheet)) > 0.2) | ~sheet.duplicated(["group", "time"])]
    scales = rng.chisquare(3, (_GENES, len(sheet))) ** -0.5
    return _study(sheet, *_effects(sheet, rng), _noise(sheet, rng, np.minimum(scales, 20)), rng)


def small_group(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    """So many subjects against two, each at their own times, with effects linear in time."""
    sheet, effects, truth = _at_own_times([subjects, 2], rng)
    return _study(sheet, effects, truth, _noise(sheet, rng), rng)


def courses(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    """At their own times, subjects differ in slope and bend, by amounts that differ among genes."""
    sheet, effects, truth = _at_own_times([subjects] * 2, rng)
    subject, since = pd.factorize(sheet["subject"])[0], (sheet["time"].to_numpy() - 50) / 30
    noise = _noise(sheet, rng)
    for shape in since, since**2:
        sizes = rng.lognormal(np.log(_COURSE_SD), 0.8, (_GENES, 1))
        noise += sizes * rng.normal(size=(_GENES, 2 * subjects))[:, subject] * shape
    return _study(sheet, effects, truth, noise, rng)


def _at_own_times(
    sizes: Sequence[int], rng: np.random.Generator
) -> tuple[pd.DataFrame, Floats, pd.DataFrame]:
    sheet = _sheet(sizes, visits=6)
    sheet["time"] = rng.uniform(0, 100, len(sheet)).round(1)
    sheet = sheet.drop_duplicates(["subject", "time"])
    side, slope = np.where(sheet["group"] == "a", -0.5, 0.5), sheet["time"].to_numpy() / 50 - 1
    shapes = {"group": 2 * side, "time": slope, "interaction": 2 * side * slope}
    truth = pd.DataFrame({test: rng.random(_GENES) < _CHANGED for test in shapes})
    effects = (truth.to_numpy() * rng.normal(0, _EFFECT_SD, truth.shape)) @ list(shapes.values())
    # Where the groups' lines cross, their average difference depends on the times averaged over.
    truth["group"] = truth["group"].astype(float).mask(truth["interaction"])
    return sheet, effects, truth


def late_variance(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    """The treated, a third as many, have four times the passing variance in the last two visits."""
    sheet = _sheet([3 * subjects, subjects])
    scales = 1.0 + ((sheet["group"] == "b") & (sheet["time"] > 1)).to_numpy()
    return _study(sheet, *_effects(sheet, rng), _noise(sheet, rng, scales), rng)


def covariates(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    """Age goes with the group, and a batch with time. Each acts on a third of the genes."""
    sheet = _sheet([subjects] * 2)
    subject = pd.factorize(sheet["subject"])[0]
    age = rng.normal(size=2 * subjects)[subject] + (sheet["group"] == "b").to_numpy()
    late = rng.random(len(sheet)) < 0.25 + sheet["time"].to_numpy() / 6
    slopes = rng.normal(0, 0.4, (_GENES, 2)) * (rng.random((_GENES, 2)) < 1 / 3)
    sheet = sheet.assign(age=(50 + 10 * age).round(2), batch=np.where(late, "second", "first"))
    noise = _noise(sheet, rng) + slopes @ [age, late]
    return _study(sheet, *_effects(sheet, rng), noise, rng, ("age", "batch"))


def three_groups(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    sheet = _sheet([subjects] * 3)
    return _study(sheet, *_effects(sheet, rng), _noise(sheet, rng), rng)


def crossover(subjects: int, rng: np.random.Generator) -> SimulatedStudy:
    """Each subject has both arms, and a level in each."""
    sheet = _sheet([subjects] * 2)
    arms = _noise(sheet, rng)
    sheet["subject"] = np.tile(sheet["subject"][: len(sheet) // 2], 2)
    return _study(sheet, *_effects(sheet, rng), arms + _noise(sheet, rng, 0.0), rng)


def _sheet(sizes: Sequence[int], visits: int = 4) -> pd.DataFrame:
    groups = np.repeat(list("abc")[: len(sizes)], sizes)
    return pd.DataFrame(
        {
            "sample": numbered("sample", len(groups) * visits),
            "subject": np.repeat(numbered("subject", len(groups)), visits),
            "group": np.repeat(groups, visits),
            "time": np.tile(np.arange(visits), len(groups)),
        }
    )


def _effects(sheet: pd.DataFrame, rng: np.random.Generator) -> tuple[Floats, pd.DataFrame]:
    """Each is centred over groups and visits, so that it adds nothing to the other tests."""
    group, visit = (pd.factorize(sheet[name], sort=True)[0] for name in ("group", "time"))
    axes = {"group": [1], "time": [2], "interaction": [1, 2]}
    truth = pd.DataFrame({test: rng.random(_GENES) < _CHANGED for test in axes})
    cells = np.zeros((_GENES, group.max() + 1, visit.max() + 1))
    for test, own in axes.items():
        shape = [size if axis in (0, *own) else 1 for axis, size in enumerate(cells.shape)]
        effect = rng.normal(0, _EFFECT_SD, shape)
        for axis in own:
            effect -= effect.mean(axis=axis, keepdims=True)
        cells += effect * truth[test].to_numpy()[:, None, None]
    return cells[:, group, visit], truth


def _noise(sheet: pd.DataFrame, rng: np.random.Generator, scales: Floats | float = 1.0) -> Floats:
    subject = pd.factorize(sheet["subject"])[0]
    sizes = np.exp(rng.normal(0, 0.3, (2, _GENES, 1)))
    lasting = _LASTING_SD * sizes[0] * rng.normal(size=(_GENES, subject.max() + 1))
    return lasting[:, subject] + _PASSING_SD * sizes[1] * scales * rng.normal(
        size=(_GENES, len(sheet))
    )


def _study(
    sheet: pd.DataFrame,
    effects: Floats,
    truth: pd.DataFrame,
    noise: Floats,
    rng: np.random.Generator,
    adjusted: tuple[str, ...] = (),
) -> SimulatedStudy:
    logs = rng.normal(7, 2, (_GENES, 1)) + rng.normal(0, 0.3, len(sheet)) + effects + noise
    ids = pd.Index(numbered("gene", _GENES), name="gene_id")
    counts = pd.DataFrame(rng.poisson(np.exp2(logs)), ids, list(sheet["sample"]))
    truth = truth.set_index(ids).reset_index()
    return SimulatedStudy(counts, sheet.reset_index(drop=True), truth, effects, adjusted)
