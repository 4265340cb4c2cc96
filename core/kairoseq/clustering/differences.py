"""Profiles without the differences between groups that no test vouches for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Mask


@dataclass(frozen=True)
class Differences:
    """For each gene or cluster: whether the groups differ significantly."""

    level: Mask
    course: Mask

    def __getitem__(self, chosen: np.ndarray) -> "Differences":
        return Differences(self.level[chosen], self.course[chosen])

    def in_most_of(self, clusters: list[Mask]) -> "Differences":
        level, course = (
            np.array([own[cluster].mean() >= 0.5 for cluster in clusters], dtype=bool)
            for own in (self.level, self.course)
        )
        return Differences(level, course)


def supported(profiles: Floats, grid: pd.DataFrame, differences: Differences) -> Floats:
    """Rows × `grid`. Groups that do not differ in course become parallel, or else equal."""
    groups = pd.get_dummies(grid["group"]).to_numpy(float)
    if groups.shape[1] < 2:
        return profiles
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
