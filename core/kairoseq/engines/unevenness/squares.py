"""How unequally some genes' squared residuals are shared among their samples."""

from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.engines.unevenness.noise import bands_of
from kairoseq.engines.unevenness.samples import Samples, added_up

_TINY = 1e-30


class Squares:
    """Apart for the subjects' means and the rest. NaN genes do not count."""

    def __init__(self, samples: Samples, residuals: Floats, present: Mask) -> None:
        """`residuals` are 0 where not `present`, which may have one block and lane for all."""
        self._samples, self._present = samples, present
        lasting = np.zeros((1, residuals.shape[1], 1))
        if not samples.independent:
            means = samples.unit_means(residuals)
            if not present.all():
                means /= samples.unit_means(present.astype(np.float64)) + _TINY
            lasting = means[:, samples.units] * present
        self._passing, self._lasting = residuals - lasting, lasting
        for part in self._passing, self._lasting:
            part *= part
            part += _TINY

    @cached_property
    def shares(self) -> list[Floats]:
        """Each sample's usual part in the lasting squares, and in the passing ones."""
        seen = self._present.sum(axis=1) + _TINY
        passing, lasting = self._passing.sum(axis=1) / seen, self._lasting.sum(axis=1) / seen
        judges = np.isfinite(passing)
        witnesses = np.sum(self._present * judges[:, None], axis=(0, 2)) + 1e-9
        return [
            np.nansum(squares / whole[:, None], axis=(0, 2)) / witnesses + 1e-9
            for squares, whole in ((self._lasting, passing + lasting), (self._passing, passing))
        ]

    def inequality(self, usual: list[Floats], bands: int) -> tuple[Floats, Floats]:
        """What each level adds to the genes' Theil index, and its error; as `Unevenness.spreads`.

        `usual` are the `shares` that count as equal.
        """
        samples, levels = self._samples, self._samples.levels
        shares, fair = self._compared(self._passing, samples.free, usual[1])
        index = {name: _theil(shares, fair, level) for name, level in levels.items()}
        added = [index["groups"], *(index[name] - index["groups"] for name in list(levels)[1:-1])]
        added.append(index["samples"] - sum(added))
        added.append(np.zeros(added[0].shape))
        if samples.lopsided:
            each = (usual[0] > 1e-6) / np.bincount(samples.units)[samples.units] + _TINY
            added[-1] = _theil(*self._compared(self._lasting, each, usual[0]), samples.units)
        band = bands_of(len(shares), bands)
        parts = [np.array(added)[:, band == each].reshape(len(added), -1) for each in range(bands)]
        errors = [np.nanstd(part, axis=1) / np.sqrt(np.isfinite(part[0]).sum()) for part in parts]
        return np.array([np.nanmean(part, axis=1) for part in parts]), np.array(errors) + 1e-6

    def farthest(self, usual: list[Floats]) -> tuple[Floats, Floats]:
        """The part of each gene's squares that its farthest sample causes, and how far that is."""
        free = self._samples.free
        shares, _ = self._compared(self._passing, free, usual[1])
        largest = shares.max(axis=1)
        odds = largest / (1 - largest + _TINY) * (self._present.sum(axis=1) - 1)
        # Fitting passes the rest of a sample's error on to its peers' residuals.
        caused = largest / free[shares.argmax(axis=1)]
        return caused[np.isfinite(largest)], odds[np.isfinite(largest)]

    def _compared(self, squares: Floats, weights: Floats, usual: Floats) -> tuple[Floats, Floats]:
        """Each gene's shares of its squares, and what they would be if the noise were even."""
        shares = squares * (weights / usual)[:, None]
        fair = self._present * weights[:, None] + _TINY
        return shares / shares.sum(axis=1, keepdims=True), fair / fair.sum(axis=1, keepdims=True)


def _theil(shares: Floats, fair: Floats, level: Ints) -> Floats:
    if level.max() + 1 < len(level):
        shares = added_up(shares, level)
        whole = np.broadcast_to(fair, (*fair.shape[:2], shares.shape[2]))
        fair = added_up(whole.copy(), level)
    return np.einsum("bil,bil->bl", shares, np.log(shares / fair))
