"""Samples that deserve a second look: outliers, and likely mix-ups between subjects."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay import build_assay
from kairoseq.design import build_design
from kairoseq.errors import InputError
from kairoseq.progress import Progress
from kairoseq.results import Results
from kairoseq.steps.hypotheses import hypothesis_tables
from kairoseq.steps.step import Analysis, Section

GENES_COMPARED = 3000  # the most expressed, in which depth matters least
# The genes that mark a subject best are often faint, so they are sought among as many as is cheap.
MOST_VALUES = 3_000_000
FINGERPRINT_GENES = 300
FEWEST_GENES, FEWEST_SAMPLES = 50, 6
MOST_GAPS = 0.2  # of a row that helps to judge samples
OUTLYING = 2.0  # times as far from its peers as the typical sample
# A sample resembles another subject when it correlates this well with it, and by this much
# better than with its own.
RESEMBLANCE, LEAD = 0.35, 0.2


def sample_checks(analysis: Analysis, results: Results) -> Section | None:
    """The checks and, if they flag any, what is found without those samples. Both serve reports."""
    if analysis.settings.report == "none" or (checks := check_samples(results)).empty:
        return None
    diagnostics, estimates = {"sample_checks": checks}, {}
    flagged = flagged_samples(checks)
    if len(flagged) and _follows_from_the_sheet(analysis):
        try:
            diagnostics["without_flagged"] = _without(flagged, analysis, results)
        except InputError as error:
            estimates["without_flagged"] = str(error)
    return Section(diagnostics=diagnostics, estimates=estimates)


def flagged_samples(checks: pd.DataFrame) -> pd.Index:
    """The farthest from their peers first."""
    flagged = checks[checks.filter(["outlying", "mismatched"]).any(axis=1)]
    return flagged.sort_values("distance", ascending=False).index if len(flagged) else flagged.index


def _follows_from_the_sheet(analysis: Analysis) -> bool:
    """A design that was given as matrices cannot be built again for fewer samples."""
    try:
        return (
            build_design(analysis.dataset, analysis.settings).summary == analysis.fit.design.summary
        )
    except InputError:
        return False


def _without(flagged: pd.Index, analysis: Analysis, results: Results) -> pd.DataFrame:
    """Each list as it is, as a run without these samples gives it, and what the two share."""
    dataset, settings = analysis.dataset, analysis.settings
    kept = ~dataset.samples.index.isin(flagged)
    dataset = replace(
        dataset,
        counts=dataset.counts[:, kept],
        samples=dataset.samples[kept],
        cells=None if dataset.cells is None else dataset.cells[kept],
    )
    with analysis.progress.stage("Refitting without the flagged samples") as stage:
        quiet = Progress(lambda _: stage.heartbeat())
        design = build_design(dataset, settings)
        fit = analysis.engine.fit(build_assay(dataset, design, settings), design, quiet)
        tests, contrasts = hypothesis_tables(fit, dataset.genes[["gene_id"]], settings, quiet)
    again = replace(results, tests=tests, contrasts=contrasts)
    asked = {each.question.name: each.question.text for each in design.tests + design.contrasts}
    rows = []
    for name in results.tests | results.contrasts:
        found = results.significant_rows(name)
        if asked.get(name) == results.questions[name].text:
            without = again.significant_rows(name)
            rows.append((name, len(found), len(without), len(found.intersection(without))))
        else:  # it was about those very samples
            rows.append((name, len(found), 0, 0))
    return pd.DataFrame(rows, columns=["question", "significant", "without_flagged", "in_both"])


def can_assess(results: Results) -> bool:
    return len(results.normalised) >= FEWEST_GENES and len(results.samples) >= FEWEST_SAMPLES


def check_samples(results: Results) -> pd.DataFrame:
    """By sample id: `distance` (1 is typical) and `outlying`. Empty for a tiny study.

    With repeated measures also `own` and `other` (correlations), `other_subject` and `mismatched`.
    """
    samples = results.samples
    values = results.normalised.iloc[:, 1:].to_numpy(dtype=float)
    complete = np.isfinite(values).all(axis=1).sum()
    if complete < min(FINGERPRINT_GENES, len(values)):
        values = _few_gaps_filled(values, samples)
    varying = np.flatnonzero(np.ptp(values, axis=1) > 0)  # and never missing
    by_level = varying[np.argsort(-values.mean(axis=1)[varying])]
    values = values[by_level[: max(GENES_COMPARED, MOST_VALUES // len(samples))]]
    if not can_assess(results) or len(values) < FEWEST_GENES:
        return pd.DataFrame()
    table = _distances(values[:GENES_COMPARED], samples)
    if results.design.repeated and samples["subject"].nunique() > 2:
        usable = ~table["outlying"].to_numpy()
        residuals = values @ _peer_contrasts(samples, usable, nearest=12)
        table = table.join(_resemblance(residuals, samples, usable))
    return table


def _few_gaps_filled(values: Floats, samples: pd.DataFrame) -> Floats:
    """A panel may have no complete row. The median of its peers makes no sample look odd."""
    values = values[np.isnan(values).mean(axis=1) <= MOST_GAPS]
    cells = [samples["group"].to_numpy(), samples["time"].to_numpy()]
    peers = pd.DataFrame(values.T).groupby(cells).transform("median").to_numpy().T
    peers = np.where(np.isnan(peers), np.nanmedian(values, axis=1, keepdims=True), peers)
    return np.where(np.isnan(values), peers, values)


def _peer_contrasts(samples: pd.DataFrame, usable: Mask, nearest: int) -> Floats:
    """Column j is sample j minus the mean of its peers, scaled to one sample's variance.

    Peers are the other samples of its group and time or, short of two, the `nearest` in time.
    """
    time, group = samples["time"].to_numpy(), pd.factorize(samples["group"])[0]
    contrasts = np.eye(len(samples))
    for sample in range(len(samples)):
        others = np.flatnonzero(usable & (contrasts[:, sample] == 0))
        if (group[others] == group[sample]).sum() >= 2:
            others = others[group[others] == group[sample]]
        gap = np.abs(time[others] - time[sample])
        peers = (
            others[gap == 0] if (gap == 0).sum() >= 2 else others[gap <= np.sort(gap)[:nearest][-1]]
        )
        contrasts[peers, sample] = -1 / len(peers)
        contrasts[:, sample] /= np.sqrt(1 + 1 / len(peers))
    return contrasts


def _distances(values: Floats, samples: pd.DataFrame) -> pd.DataFrame:
    """An outlier pulls its peers' mean along, so the worst are set aside to judge the rest."""
    outlying = np.zeros(len(samples), dtype=bool)
    cell = samples.groupby(["group", "time"], sort=False, observed=True).ngroup().to_numpy()
    for _ in range(4):
        sizes = np.abs(values @ _peer_contrasts(samples, ~outlying, nearest=3))
        sizes /= np.median(sizes, axis=1, keepdims=True) + 1e-9
        distance = np.median(sizes, axis=0)
        distance /= np.median(distance) + 1e-9
        candidates = pd.Series(np.where(outlying, 0, distance))
        worst = candidates.groupby(cell).idxmax().to_numpy()
        worst = worst[candidates.to_numpy()[worst] > max(OUTLYING, 0.8 * candidates.max())]
        if not len(worst):
            break
        outlying[worst] = True
    return pd.DataFrame({"distance": distance, "outlying": distance > OUTLYING}, samples.index)


def _resemblance(residuals: Floats, samples: pd.DataFrame, usable: Mask) -> pd.DataFrame:
    """Each sample's mean correlation with its own subject, and with the nearest other one."""
    subject, names = pd.factorize(samples["subject"])
    membership = np.eye(len(names))[subject]
    prints = _fingerprints(residuals, subject, membership)
    similarity = prints.T @ prints
    np.fill_diagonal(similarity, 0)
    judges = membership * usable[:, None]
    counts = judges.sum(axis=0) - judges
    with_subject = np.where(counts > 0, similarity @ judges / np.maximum(counts, 1), np.nan)
    own = with_subject[np.arange(len(subject)), subject]
    with_others = np.where((membership > 0) | (counts == 0), -1, with_subject)
    other = with_others.max(axis=1)
    return pd.DataFrame(
        {
            "own": own,
            "other": other,
            "other_subject": np.asarray(names)[with_others.argmax(axis=1)],
            "mismatched": (other > RESEMBLANCE) & (other > own + LEAD),
        },
        samples.index,
    )


def _fingerprints(residuals: Floats, subject: Ints, membership: Floats) -> Floats:
    """Unit-length columns over the genes that differ most between subjects and least within."""
    residuals = residuals - residuals.mean(axis=1, keepdims=True)
    subject_means = residuals @ (membership / membership.sum(axis=0))
    spread = np.sqrt((residuals**2).mean(axis=1)) + 1e-9
    repeated = membership.sum(axis=0)[subject] > 1
    # The median, or the very genes that betray a swap would be passed over.
    within = np.median(np.abs(residuals - subject_means[:, subject])[:, repeated], axis=1)
    chosen = np.argsort(within / spread)[: min(FINGERPRINT_GENES, len(residuals) // 4)]
    prints = residuals[chosen] / spread[chosen, None]
    prints -= prints.mean(axis=0)
    return prints / (np.linalg.norm(prints, axis=0) + 1e-9)
