"""The true differences in a simulated study, and planting them in real counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.settings.planning import SimulationSettings

# Each response at evenly spaced points from the first visit to the last.
_SHAPES = {
    "steady": (0, 1 / 3, 2 / 3, 1),
    "sustained": (0, 0.9, 1, 0.95),
    "early peak": (0, 1, 0.35, 0.05),
    "late peak": (0, 0.25, 1, 0.2),
    "late": (0, 0.02, 0.2, 1),
}
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Effects:
    cells: Floats  # log2 effect: genes × groups × scheduled visits
    shapes: np.ndarray  # the name of each gene's response over time, or ""
    given: pd.DataFrame  # genes × kinds of effect; one kind may bring another with it

    def at(self, group: Ints, position: Floats) -> Floats:
        """Genes × samples. Between visits, a response is a straight line."""
        genes, groups, visits = self.cells.shape
        nearness = np.clip(1 - np.abs(position[:, None] - np.arange(visits)), 0, None)
        weights = np.eye(groups)[group][:, :, None] * nearness[:, None, :]
        return self.cells.reshape(genes, -1) @ weights.reshape(len(group), -1).T

    def truth(self) -> pd.DataFrame:
        """Which null hypotheses are false. Main effects are equal-weight averages of log means."""
        centred = self.cells - self.cells.mean(axis=(1, 2), keepdims=True)
        group, time = centred.mean(axis=2, keepdims=True), centred.mean(axis=1, keepdims=True)
        parts = {"group": group, "time": time, "interaction": centred - group - time}
        tests = parts if self.cells.shape[1] > 1 else ["time"]
        return pd.DataFrame(
            {test: np.abs(parts[test]).max(axis=(1, 2)) > _ROUNDING for test in tests}
        )


def draw_effects(
    abundance: Floats,
    settings: SimulationSettings,
    rng: np.random.Generator,
    kinds: tuple[str, ...] = ("group", "time", "interaction"),
) -> Effects:
    """Give each kind of effect to its own random choice of genes.

    Genes change in pairs of like abundance and opposite sign. Otherwise normalisation would take
    some of the change for a difference in depth, and hand it to the unchanged genes.
    """
    genes, groups, visits = len(abundance), settings.groups, len(settings.times)
    cells = np.zeros((genes, groups, visits))
    shapes = np.full(genes, "", dtype=object)
    neighbours = np.argsort(abundance)[: genes // 2 * 2].reshape(-1, 2)
    count = round(settings.changed * len(neighbours))
    given = pd.DataFrame(False, range(genes), list(kinds))
    for kind in kinds if groups > 1 else ("time",):
        up, down = rng.permuted(rng.permutation(neighbours)[:count], axis=1).T
        effect = settings.effect_size * rng.lognormal(0, settings.effect_spread, (count, 1, 1))
        if kind != "time":
            effect = effect * np.eye(groups)[rng.integers(1, groups, count)][:, :, None]
        if kind != "group":
            shapes[up], courses = _courses(count, settings, rng)
            shapes[down] = shapes[up]
            effect = effect * courses[:, None, :]
        elif settings.shape == "random":
            effect = effect * rng.normal(size=(count, 1, 1))
        if settings.randomised:
            effect = effect * (np.arange(visits) > 0)
        if settings.separate_effects and kind != "time":
            effect = effect - effect.mean(axis=1, keepdims=True)
        # Centring over time would make randomised groups differ at the first visit.
        if settings.separate_effects and kind != "group" and not settings.randomised:
            effect = effect - effect.mean(axis=2, keepdims=True)
        cells[up] += effect
        cells[down] -= effect
        given.loc[np.r_[up, down], kind] = True
    return Effects(cells, shapes, given)


def _courses(
    count: int, settings: SimulationSettings, rng: np.random.Generator
) -> tuple[np.ndarray, Floats]:
    """Responses' names, and their values at the visits: 0 at the first, 1 at the peak."""
    times = np.array(settings.times, dtype=float)
    if settings.shape == "random":
        return np.full(count, "random"), rng.normal(size=(count, len(times))) * (times > times[0])
    if settings.shape == "linear":
        return np.full(count, "linear"), np.tile((times - times[0]) / np.ptp(times), (count, 1))
    along = np.linspace(0, 1, len(times))
    courses = np.array(
        [np.interp(along, np.linspace(0, 1, len(shape)), shape) for shape in _SHAPES.values()]
    )
    chosen = rng.integers(len(_SHAPES), size=count)
    return np.array(list(_SHAPES))[chosen], (courses / courses.max(axis=1, keepdims=True))[chosen]


def thin(counts: Ints, log2_effects: Floats, rng: np.random.Generator) -> Ints:
    """Plant effects in real counts by discarding reads at random, which keeps their own noise."""
    return rng.binomial(counts, np.exp2(log2_effects - log2_effects.max(axis=1, keepdims=True)))
