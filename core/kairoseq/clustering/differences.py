"""Profiles without the differences between groups that no test vouches for."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Mask


@dataclass(frozen=True)
class Differences:
    """For each gene or cluster: whether the groups differ significantly."""

    level: Mask
    course: Mask
    crossed: tuple["Crossed", ...] = ()  # the factors, where several make up the groups

    def __getitem__(self, chosen: np.ndarray) -> "Differences":
        return self._each(lambda own: own[chosen])

    def in_most_of(self, clusters: list[Mask]) -> "Differences":
        return self._each(lambda own: np.array([own[c].mean() >= 0.5 for c in clusters], bool))

    def _each(self, change: Callable[[Mask], Mask]) -> "Differences":
        crossed = tuple(Crossed(factor.pooling, change(factor.matters)) for factor in self.crossed)
        return Differences(change(self.level), change(self.course), crossed)


@dataclass(frozen=True)
class Crossed:
    pooling: Floats  # takes values on the grid to their mean over this factor's levels
    matters: Mask  # whether a test that involves the factor is significant


def pooling_within(grid: pd.DataFrame, kin: Mapping[str, Hashable]) -> Floats:
    """The mean across the groups that have the same `kin`."""
    pooling = np.zeros((len(grid), len(grid)))
    families = pd.factorize(pd.Series([kin[group] for group in grid["group"]]))[0]
    for family in np.unique(families):
        own = families == family
        pooling[np.ix_(own, own)] = _mean_across_groups(grid[own])
    return pooling


def supported(profiles: Floats, grid: pd.DataFrame, differences: Differences) -> Floats:
    """Rows × `grid`. Groups that do not differ in course become parallel, or else equal."""
    groups = pd.get_dummies(grid["group"]).to_numpy(float)
    if groups.shape[1] < 2:
        return profiles
    for factor in differences.crossed:
        profiles = np.where(factor.matters[:, None], profiles, profiles @ factor.pooling)
    across = _mean_across_groups(grid)
    levels = (profiles - profiles @ across) @ (groups / groups.sum(axis=0)) @ groups.T
    parallel = (profiles - levels) @ across + levels * differences.level[:, None]
    return np.where(differences.course[:, None], profiles, parallel)


def _mean_across_groups(grid: pd.DataFrame) -> Floats:
    """What takes values on the grid to the mean of the groups that span each row's time."""
    times, weights = grid["time"].to_numpy(float), np.zeros((len(grid), len(grid)))
    for rows in grid.groupby("group", observed=True).indices.values():
        rows = rows[np.argsort(times[rows])]
        for row, unit in zip(rows, np.eye(len(rows)), strict=True):
            weights[row] = np.interp(times, times[rows], unit, left=0, right=0)
    return weights / weights.sum(axis=0)
