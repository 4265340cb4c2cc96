"""From a data set to the genes that can be tested, normalised."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.dataset import Dataset
from kairoseq.design.estimability import row_basis
from kairoseq.design.model import Design
from kairoseq.errors import InputError
from kairoseq.parallel import chunks, in_order
from kairoseq.settings import AnalysisSettings
from kairoseq.stats.filtering import expressed
from kairoseq.stats.normalise import effective_sizes
from kairoseq.stats.steady import steady_effect

OK = "ok"
_SHARE_EXPRESSED_ON_A_CURVE = 0.2
# Below this, zeros follow the library sizes and would vote to undo them. A higher bar would favour
# the genes that rose.
_READS_OF_A_STEADY_GENE = 4


@dataclass(frozen=True)
class Prepared:
    status: np.ndarray  # of every input gene: OK, or why it is not tested
    rows: Ints  # the input rows of the genes to test
    counts: Floats  # those genes × samples, in the design's order
    sizes: Floats  # each sample's effective library size C
    log_cpm: Floats
    log_scale: Floats  # log_cpm + log_scale is log2(count + 0.5)
    samples: pd.DataFrame  # as in `Results`


def prepare(dataset: Dataset, design: Design, settings: AnalysisSettings) -> Prepared:
    counts = np.take(dataset.counts, design.layout.columns, axis=1)
    status = np.full(len(counts), OK, dtype=object)
    if settings.filter == "expression":
        # A curve has no smallest group, and at its ends the leverage rule would settle for one
        # sample: a gene that is off in all the others would then look certain to change.
        curved = design.summary.time_model in ("spline", "polynomial")
        fewest = _SHARE_EXPRESSED_ON_A_CURVE * counts.shape[1] if curved else 0
        status[~expressed(counts, design.matrix, fewest)] = "too few reads"
    status[~counts.any(axis=1)] = "no reads"
    rows = np.flatnonzero(status == OK)
    if not len(rows):
        raise InputError(
            "No gene has enough reads to be tested. Check that the file holds raw counts, or "
            "use --filter=none.",
            source="counts",
        )
    counts = _keep(counts, status == OK)
    totals = counts.sum(axis=0)
    sizes = effective_sizes(counts, settings.normalise or "tmm", settings.thread_count)

    # Upper quartiles are no library sizes; one constant puts them on the scale of CPM.
    log_sizes = np.log2(sizes + 1)
    log_scale = log_sizes - log_sizes.mean() + np.log2((totals + 1) / 1e6).mean()
    log_cpm, basis = np.empty(counts.shape), np.linalg.qr(design.matrix)[0]

    def transform(part: slice) -> None:
        log_cpm[part] = np.log2(counts[part] + 0.5) - log_scale
        for reason, found in _without_variance(counts[part], log_cpm[part], basis, design):
            status[rows[part][found]] = reason

    list(in_order(transform, chunks(len(rows), 512), settings.thread_count))
    varies = status[rows] == OK
    if settings.renormalises:
        counted = log_cpm.mean(axis=1) + log_scale.mean() > np.log2(_READS_OF_A_STEADY_GENE)
        effects = row_basis((design.matrix - design.matrix.mean(axis=0)).T)
        bias = steady_effect(log_cpm, varies & counted, effects)
        log_cpm -= bias
        sizes, log_scale = sizes * np.exp2(bias), log_scale + bias
    samples = design.layout.samples.assign(library_size=totals, effective_size=sizes)
    return Prepared(
        status,
        rows[varies],
        _keep(counts, varies),
        sizes,
        _keep(log_cpm, varies),
        log_scale,
        samples,
    )


def _keep(values: Floats, wanted: Mask) -> Floats:
    return values if wanted.all() else values[wanted]


def _without_variance(
    counts: Floats, log_cpm: Floats, basis: Floats, design: Design
) -> list[tuple[str, Mask]]:
    """Reasons why genes have nothing to estimate a variance from, the most specific last."""
    residuals = log_cpm - log_cpm @ basis @ basis.T
    reasons = [("no residual variance", np.einsum("ij,ij->i", residuals, residuals) < 1e-16)]
    changes = counts[:, 1:] != counts[:, :-1]
    same_subject = np.diff(design.layout.subject) == 0
    # With very few repeats, equal counts are chance.
    if same_subject.sum() >= len(same_subject) / 3:
        reasons.append(("constant within every subject", ~(changes & same_subject).any(axis=1)))
    return [*reasons, ("the same count in every sample", ~changes.any(axis=1))]
