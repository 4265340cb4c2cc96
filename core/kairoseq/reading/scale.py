"""Tell counts, which may be fractional estimates, from values that were already normalised."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.errors import Choice
from kairoseq.reading.refusal import lowered

_FEWEST_VALUES = 100  # fewer positive values than this show no distribution
_PROBED_VALUES = 200_000
_LARGEST_LOGARITHM = 60  # log2 intensities reach about 40, and PCR cycles 45


@dataclass(frozen=True)
class WrongScale:
    problem: str
    choices: tuple[Choice, ...] = ()


def not_counts(values: Floats, totals: Floats, source: str) -> WrongScale | None:
    """Why the values cannot be counts. `totals` are their sums by sample."""
    probe = _probe(values)
    positive = probe[probe > 0]
    fractions = positive[positive != np.round(positive)]
    lead = f"{source} does not hold read counts: its values look like"
    if (probe < 0).sum() > max(0.005 * probe.size, 3):
        if _largest(probe) <= _LARGEST_LOGARITHM:
            return _logarithms(f"{lead} logarithms, since many are negative and all are small")
        return WrongScale(
            f"{lead} residuals or adjusted values, since {(probe < 0).mean():.0%} are negative. "
            "Give the raw counts, and name what they were adjusted for with --covariate."
        )
    if len(fractions) and _thousands_points(values, positive, fractions):
        return WrongScale(
            f"{source} seems to have points between thousands, as in '{fractions[0]:.3f}'. Save "
            "the numbers without thousands separators."
        )
    mostly_fractions = len(positive) >= _FEWEST_VALUES and len(fractions) > 0.7 * len(positive)
    if _lengths(probe, totals, mostly_fractions):
        return WrongScale(
            f"{lead} gene lengths, since none is 0 and all samples have about the same. Give the "
            "counts; from nf-core/rnaseq, that is gene_counts_length_scaled.tsv."
        )
    scale = None
    if not len(fractions):
        scale = _rounded_scale(values, probe, totals)
    elif np.allclose(totals, 1e6, rtol=1e-3):
        scale = "TPM or CPM, since each sample adds up to a million"
    elif mostly_fractions and (largest := np.nanmax(values)) < 30:
        return _logarithms(
            f"{lead} logarithms, since they are fractional and at most {largest:.1f}"
        )
    elif mostly_fractions and np.isnan(probe).mean() > 0.01:
        scale = "intensities, since they are fractional and some are missing"
    elif mostly_fractions:
        scale = _fractional_scale(probe, positive, totals)
    if scale is None:
        return None
    return WrongScale(
        f"{lead} {scale}. Give raw or estimated counts. If there are none, take log2 of the "
        "values and give --family=gaussian."
    )


def not_logarithms(values: Floats, source: str) -> WrongScale | None:
    """Why the values cannot be normalised and on a log scale."""
    probe = _probe(values)
    seen = probe[np.isfinite(probe)]
    if len(seen) < _FEWEST_VALUES:
        return None
    lead = f"--family=gaussian takes normalised values on a log scale, but {lowered(source)}"
    if (seen >= 0).all() and (seen == np.round(seen)).all():
        return WrongScale(
            f"{lead} holds whole numbers, as read counts are. For counts, leave the option out; "
            "for intensities, take log2 and normalise them first.",
            (Choice("They are read counts", {"family": "negative-binomial"}),),
        )
    if (largest := _largest(probe)) > _LARGEST_LOGARITHM:
        cause = f"has values of {largest:,.0f} and more, which no logarithms reach"
    elif (seen >= 0).all() and _spread_follows_mean(probe):
        cause = "has values that vary in proportion to their size, as unlogged ones do"
    elif (seen == 0).any() and seen.min() == 0 and np.quantile(seen[seen > 0], 0.001) > 8:
        return WrongScale(
            f"{source} has zeros far below all its other values, so they seem to stand for values "
            "that were not measured. Leave those cells empty, or write NA."
        )
    else:
        return None
    return WrongScale(
        f"{lead} {cause}. Take log2 of intensities, writing NA for those that were not measured. "
        "For sequencing reads, give the raw counts and leave the option out."
    )


def _probe(values: Floats) -> Floats:
    return values[:: max(values.size // _PROBED_VALUES, 1)]


def _largest(probe: Floats) -> float:
    return float(np.nanquantile(np.abs(probe), 0.995))


def _logarithms(finding: str) -> WrongScale:
    return WrongScale(
        f"{finding}. Give raw or estimated counts if there are any; otherwise --family=gaussian "
        "takes normalised logarithms.",
        (Choice("They are normalised, on a log scale", {"family": "gaussian"}),),
    )


def _spread_follows_mean(probe: Floats) -> bool:
    frame = pd.DataFrame(probe)
    means, spreads = frame.mean(axis=1), frame.std(axis=1)
    # Near 0, logarithms of value + 1 behave so too.
    upper = (means >= means.quantile(0.75)) & (means > 0) & (spreads > 0)
    if upper.sum() < 12 or means[upper].quantile(0.95) < 3 * means[upper].min():
        return False
    return bool(np.polyfit(np.log(means[upper]), np.log(spreads[upper]), 1)[0] > 0.7)


def _lengths(probe: Floats, totals: Floats, fractional: bool) -> bool:
    if len(probe) < _FEWEST_VALUES or len(totals) < 2 or not probe.min() > 0:
        return False
    typical, long = np.quantile(probe, [0.5, 0.99])
    alike = fractional or (np.ptp(probe, axis=1) == 0).mean() > 0.3
    return bool(
        alike and totals.max() < 1.1 * totals.min() and 300 < typical < 6000 and long < 15 * typical
    )


def _rounded_scale(values: Floats, probe: Floats, totals: Floats) -> str | None:
    # Rounding loses less than one a gene, and gains little. Reads cut to a million lose nothing.
    short = 1e6 - totals
    most = max(len(values), 1e5 * (len(totals) >= 8))  # filtering genes takes more, from all alike
    within = (short > -np.sqrt(len(values))) & (short < most)
    if len(values) >= _FEWEST_VALUES and len(totals) > 2 and within.all() and short.any():
        return "TPM or CPM that were rounded, since each sample adds up to about a million"
    means, freedom = probe.mean(axis=1), len(totals) - 1
    few = (means > 1.5) & (means < 10)
    if few.sum() >= _FEWEST_VALUES and freedom > 1:
        poisson = (1 - 2 / (9 * freedom)) ** 3  # the median of a chi-square over its freedom
        if np.median(probe[few].var(axis=1, ddof=1) / means[few]) < 0.6 * poisson:
            return "normalised values that were rounded, since they vary less than counts can"
    return None


def _fractional_scale(probe: Floats, positive: Floats, totals: Floats) -> str | None:
    millions = np.maximum(totals, 1) / 1e6
    # Estimated counts pile up at one read, with little below it; rates know nothing of reads.
    quarter, half, single = np.histogram(positive, [0.175, 0.35, 0.7, 1.4])[0] / len(positive)
    piled = single > 0.07 and single > 5 * half
    smooth = quarter > 0.005 and single < 2.5 * half and half < 2.5 * quarter
    # Filtering genes takes a little off each total; TMM factors move them around a million.
    filtered = ((millions > 0.9) & (millions < 1.001)).all()
    centred = len(totals) > 3 and abs(np.log(millions).mean()) < 0.01 and millions.max() < 2
    if (filtered or centred) and not piled:
        return "TPM or CPM, since each sample adds up to about a million"
    if smooth and np.median(millions) < 3:
        return "TPM, CPM or FPKM, since many are a small fraction of a read"
    if millions.max() < 1.001 and (probe == 0).mean() > 0.3 and (positive < 1.4).mean() < 0.04:
        return "TPM, CPM or FPKM, since many are 0 but hardly any is near 1"
    return None


def _thousands_points(values: Floats, positive: Floats, fractions: Floats) -> bool:
    """Where 1.234 stands for 1234, the large counts turn up as small fractions."""
    whole = positive[positive == np.round(positive)]
    return bool(
        len(whole)
        and fractions.min() > 1
        and np.allclose(fractions, fractions.round(3), rtol=0, atol=1e-9)
        and not np.allclose(fractions, fractions.round(2), rtol=0, atol=1e-9)
        and 10 * np.median(fractions) < whole.max()
        and np.median(fractions) < np.median(whole)
        and np.nanmax(values) < 1000
    )
