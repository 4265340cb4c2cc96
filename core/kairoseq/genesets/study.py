"""A study's sets: scored once, then asked each of the design's questions."""

from functools import cache

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.model import Design, Hypothesis
from kairoseq.genesets.enrichment import Enrichment
from kairoseq.genesets.model import ScoreModel
from kairoseq.genesets.scores import centred, set_scores

_TYPICAL_GENES = 1000


class SetStudy:
    def __init__(
        self,
        members: sparse.csr_array,
        values: Floats,
        steady: Mask,
        design: Design,
        weights: Floats,
        seed: int,
    ) -> None:
        """`members` is sets × genes, `values` genes × samples, and `weights` the samples'."""
        layout, average = design.layout, np.nanmean(values, axis=1)
        nesting = [layout.subject] if layout.cage is None else [layout.subject, layout.cage]
        series = centred(values, layout.subject)
        typical = series[:, np.argsort(average)[:: 1 + len(average) // _TYPICAL_GENES]]
        self._model = model = ScoreModel.learnt(design.matrix, nesting, weights, typical)
        self._typical, genes = model.fit(typical), model.fit(series)
        self._scores = set_scores(members, series, genes, average, steady, model)
        self._enrichment = Enrichment(members)

        @cache
        def shared_variance(stratum: int) -> Floats:
            random = np.random.default_rng([seed, stratum])
            return self._enrichment.shared_variance(model.stratum_residuals(genes, stratum), random)

        self._shared_variance = shared_variance

    @property
    def scores(self) -> Floats:
        """Sets × samples."""
        return self._scores.values.T

    def curves(self, rows: Floats) -> tuple[Floats, Floats]:
        """Sets × rows: fitted scores, and half their 95% intervals."""
        model, fitted = self._model, self._scores.fitted
        margins = []
        for row, error in zip(rows, model.unscaled_errors(rows), strict=True):
            variance, df = model.pooled(fitted, row[None])
            margins.append(error * np.sqrt(variance) * _critical(df))
        return model.estimates(fitted, rows).T, np.transpose(margins)

    def one_way(self, hypothesis: Hypothesis, *, contrast: bool) -> dict[str, Floats]:
        """The test of the scores, under limma's column names."""
        model, fitted = self._model, self._scores.fitted
        tested = model.test(fitted, hypothesis.matrix, self._typical)
        parts = model.estimates(fitted, hypothesis.components)
        largest = np.abs(parts).argmax(axis=0)
        change, (error, df) = parts[largest, np.arange(len(largest))], np.empty((2, len(largest)))
        for number in np.unique(largest):
            row, own = hypothesis.components[[number]], largest == number
            alone = tested if contrast else model.test(fitted[own], row, self._typical)
            error[own], df[own] = model.unscaled_errors(row) * np.sqrt(alone.variance), alone.df
        margin = error * _critical(df)
        return {
            "logFC": change,
            **({"t": change / error} if contrast else {"F": tested.statistic}),
            "P.Value": tested.p_value,
            "SE": error,
            "CI.L": change - margin,
            "CI.R": change + margin,
        }

    def both_ways(self, hypothesis: Hypothesis, ranking: Ints) -> tuple[Floats, Floats]:
        """z and p: whether the set's genes stand earlier in `ranking` than the others."""
        shares = self._model.shares(hypothesis.matrix)
        parts = [share * self._shared_variance(k) for k, share in enumerate(shares) if share > 0.01]
        df = 1 / np.sum(shares**2 / self._model.variance_df)
        return self._enrichment.test(ranking, np.sum(parts, axis=0), df)


def _critical(df: Floats) -> Floats:
    """t's 97.5% point. Its logarithm is smooth in 1 / df, and the exact function is slow."""
    knots = np.linspace(1 / df.max(), 1 / df.min(), 200)
    return np.exp(np.interp(1 / df, knots, np.log(stdtrit(1 / knots, 0.975))))
