"""Each gene's mesor, amplitude and peak time in each group, with 95% intervals."""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.results import Results
from kairoseq.settings import RunSettings
from kairoseq.steps.step import Analysis, Section
from kairoseq.steps.tables import gene_table


def rhythms(analysis: Analysis, results: Results) -> Section | None:
    fit, settings = analysis.fit, analysis.settings
    if fit.design.rhythms is None:
        return None
    assert isinstance(settings, RunSettings) and settings.period
    mesor, cosine, sine = fit.design.rhythms.transpose(1, 0, 2)
    rows = np.vstack([cosine, sine, cosine + sine])
    of_cosine, of_sine, of_sum = np.hsplit(np.square(fit.margins(rows)), 3)
    estimates = cosinor(
        fit.estimates(cosine),
        fit.estimates(sine),
        of_cosine,
        of_sine,
        (of_sum - of_cosine - of_sine) / 2,
        settings.period,
    )
    groups, ok = np.array(fit.design.layout.group_labels, dtype=object), fit.converged
    columns = {"mesor": fit.estimates(mesor), **estimates}
    table = gene_table(
        analysis.dataset.genes,
        fit.assay.rows[ok].repeat(len(groups)),
        {"group": np.tile(groups, ok.sum())} | {n: v[ok].ravel() for n, v in columns.items()},
    )
    return Section(
        methods=f"Rhythms were tested by cosinor regression with a period of {settings.period:g}. "
        "Intervals for amplitudes came from the delta method, and those for peak times from "
        "Fieller's theorem.",
        tables={"rhythms": table},
    )


def cosinor(
    cosine: Floats, sine: Floats, of_cosine: Floats, of_sine: Floats, of_both: Floats, period: float
) -> dict[str, Floats]:
    """The coefficients' variances and covariance come multiplied by the critical F."""
    amplitude, angle = np.hypot(cosine, sine), np.arctan2(sine, cosine) % (2 * np.pi)
    along, across = np.cos(angle), np.sin(angle)
    margin = np.sqrt(along**2 * of_cosine + 2 * along * across * of_both + across**2 * of_sine)
    # The peak may lie at any angle across which the estimate is not significant. That condition is
    # a cosine in twice the angle, which holds all the way round if the rhythm may be flat.
    first, second, mixed = cosine**2 - of_cosine, sine**2 - of_sine, cosine * sine - of_both
    with np.errstate(invalid="ignore", divide="ignore"):
        half = np.arccos((first + second) / np.hypot(first - second, 2 * mixed)) / 2
    middle = np.arctan2(2 * mixed, first - second) / 2
    middle += np.pi * np.round((angle - middle) / np.pi)
    per_angle = period / (2 * np.pi)
    return {
        "amplitude": amplitude,
        "amplitude.L": np.maximum(amplitude - margin, 0),
        "amplitude.R": amplitude + margin,
        "peak": angle * per_angle,
        "peak.L": (middle - half) * per_angle,
        "peak.R": (middle + half) * per_angle,
    }
