"""Library sizes that make samples comparable."""

from functools import partial

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.errors import InputError
from kairoseq.parallel import in_order
from kairoseq.settings.assay import Normalisation

_RATIO_TRIM = 0.3
_ABUNDANCE_TRIM = 0.05


def effective_sizes(counts: Floats, method: Normalisation, threads: int = 1) -> Floats:
    """The size by which each sample (a column of `counts`) is divided."""
    totals = counts.sum(axis=0)
    if method == "none":
        return np.full_like(totals, totals.mean())
    if not totals.all():
        raise InputError(
            f"{np.count_nonzero(totals == 0)} of the samples have no reads in the genes to be "
            "tested. Remove them from the sample sheet.",
            source="counts",
        )
    if method == "tmm":
        return totals * tmm_factors(counts, threads)
    if method == "median-ratio":
        return _median_ratios(counts) * _geometric_mean(totals)
    quartiles = np.quantile(counts, 0.75, axis=0)
    if not quartiles.all():
        raise InputError(
            f"In {np.count_nonzero(quartiles == 0)} of the samples, three quarters of the genes "
            "have no reads, so the upper quartile is 0. Use --filter=expression or "
            "--normalise=tmm.",
            source="counts",
        )
    return quartiles


def tmm_factors(counts: Floats, threads: int = 1) -> Floats:
    """Trimmed means of log ratios (Robinson and Oshlack 2010), scaled to multiply to 1."""
    by_sample = np.ascontiguousarray(counts[counts.any(axis=1)].T)
    totals = by_sample.sum(axis=1)
    chosen = _reference_sample(by_sample, totals, threads)

    def factor(sample: int) -> float:
        return _trimmed_ratio(by_sample[sample], totals[sample], by_sample[chosen], totals[chosen])

    factors = np.fromiter(in_order(factor, range(len(totals)), threads), float)
    return factors / _geometric_mean(factors)


def _reference_sample(by_sample: Floats, totals: Floats, threads: int) -> int:
    quartiles = np.fromiter(in_order(partial(np.quantile, q=0.75), by_sample, threads), float)
    quartiles /= totals
    if np.median(quartiles) == 0:  # too sparse for quartiles to tell the samples apart
        return int(np.sqrt(by_sample).sum(axis=1).argmax())
    return int(np.abs(quartiles - quartiles.mean()).argmin())


def _trimmed_ratio(
    sample: Floats, total: float, reference: Floats, reference_total: float
) -> float:
    in_both = (sample > 0) & (reference > 0)
    if not in_both.any():
        return 1.0
    sample, reference = sample[in_both], reference[in_both]
    share, reference_share = sample / total, reference / reference_total
    ratio = np.log2(share / reference_share)
    abundance = np.log2(share) + np.log2(reference_share)
    variance = (1 - share) / sample + (1 - reference_share) / reference
    kept = _central(ratio, _RATIO_TRIM) & _central(abundance, _ABUNDANCE_TRIM) & (variance > 0)
    if not kept.any():
        return 1.0
    return float(np.exp2(np.average(ratio[kept], weights=1 / variance[kept])))


def _central(values: Floats, trim: float) -> Mask:
    """What is left after trimming both tails by rank. Ties go or stay by their mean rank."""
    ordered = np.sort(values)
    cut = int(len(values) * trim)
    low, high = ordered[cut], ordered[-cut - 1]

    def stays(value: float) -> bool:
        first, last = ordered.searchsorted(value), ordered.searchsorted(value, "right") - 1
        return bool(cut <= (first + last) / 2 <= len(values) - cut - 1)

    above = values >= low if stays(low) else values > low
    below = values <= high if stays(high) else values < high
    return above & below


def _median_ratios(counts: Floats) -> Floats:
    """Size factors of Anders and Huber (2010), from the genes seen in every sample."""
    logs = np.log(counts[counts.all(axis=1)])
    if not len(logs):
        raise InputError(
            "No gene has reads in every sample, which median-ratio normalisation needs. "
            "Use --normalise=tmm.",
            source="counts",
        )
    logs -= logs.mean(axis=1, keepdims=True)
    return np.median(np.exp(logs, out=logs), axis=0)


def _geometric_mean(values: Floats) -> float:
    return float(np.exp(np.log(values).mean()))
