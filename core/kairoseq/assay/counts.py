"""Counts, filtered and normalised."""

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.assay.model import OK, Assay
from kairoseq.dataset import Dataset
from kairoseq.design.estimability import row_basis
from kairoseq.design.model import Design
from kairoseq.errors import InputError
from kairoseq.layout.covariates import covariate_columns
from kairoseq.parallel import chunks, in_order
from kairoseq.settings import AnalysisSettings
from kairoseq.stats.filtering import expressed, samples_needed
from kairoseq.stats.normalise import effective_sizes
from kairoseq.stats.steady import find_centre
from kairoseq.stats.zeros import settle_zeros
from kairoseq.words import counted

_SHARE_EXPRESSED_ON_A_CURVE = 0.2
_SHARE_OF_REPEATS = 0.25  # of the samples, for a study's visits to count as replicated
# Below this, zeros follow the library sizes and would vote to undo them. A higher bar would favour
# the genes that rose.
_READS_OF_A_STEADY_GENE = 4
_LEVERAGE_OF_A_LONE_SAMPLE = 0.99
_UNCERTAINTY_WORTH_A_NOTE = 0.05
_NORMALISATIONS = {
    "tmm": "by the trimmed mean of M-values (TMM; Robinson and Oshlack 2010)",
    "upper-quartile": "by each sample's upper quartile of counts (Bullard et al. 2010)",
    "median-ratio": "by the median of ratios (Anders and Huber 2010)",
}


def count_assay(dataset: Dataset, design: Design, settings: AnalysisSettings) -> Assay:
    counts = np.take(dataset.counts, design.layout.columns, axis=1)
    conditions, curved = _conditions(design)
    status = np.full(len(counts), OK, dtype=object)
    needed = _samples_needed(conditions, curved, settings)
    if settings.filter == "expression":
        enough = expressed(counts, needed, settings.min_count, settings.min_total_count)
        status[~enough] = "too few reads"
    status[~counts.any(axis=1)] = "no reads"
    rows = np.flatnonzero(status == OK)
    if not len(rows):
        raise InputError(
            "No gene has enough reads to be tested. Check that the file holds raw counts, or "
            "lower --min-count, or use --filter=none.",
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
    alone = np.sum(basis**2, axis=1) > _LEVERAGE_OF_A_LONE_SAMPLE
    if alone.any() and not settings.published:
        status[rows[~counts[:, ~alone].any(axis=1)]] = "no reads in replicated samples"
    varies = status[rows] == OK
    if not varies.any():
        reasons = ", ".join(sorted(set(status)))
        raise InputError(f"No gene can be tested: {reasons}.", source="counts")
    errors = None
    if settings.renormalises:
        read = log_cpm.mean(axis=1) + log_scale.mean() > np.log2(_READS_OF_A_STEADY_GENE)
        effects = row_basis((conditions - conditions.mean(axis=0)).T)
        centre = find_centre(log_cpm, varies & read, effects, design.layout.subject)
        log_cpm -= centre.shift
        sizes, log_scale = sizes * np.exp2(centre.shift), log_scale + centre.shift
        errors = centre.errors if len(centre.errors) else None
    if not settings.published:
        means = row_basis(conditions.T).T
        for part in chunks(len(rows), 512):
            settle_zeros(log_cpm[part], counts[part], log_scale, means, design.layout.subject)
    uncertainty = 0.0 if errors is None else _largest_error(errors)
    samples = design.layout.samples.assign(library_size=totals, effective_size=sizes)
    if dataset.cells is not None:
        samples["cells"] = dataset.cells[design.layout.columns]
    return Assay(
        status=status,
        rows=rows[varies],
        values=_keep(log_cpm, varies),
        counts=_keep(counts, varies),
        log_scale=log_scale,
        samples=samples,
        methods=_methods(settings, needed, status, uncertainty),
        estimates={"centre_uncertainty": uncertainty} if settings.renormalises else {},
        notes=_centre_notes(uncertainty),
        shared_errors=errors,
    )


def _samples_needed(conditions: Floats, curved: bool, settings: AnalysisSettings) -> int:
    if settings.min_samples:
        if settings.min_samples > len(conditions):
            raise InputError(
                f"--min-samples={settings.min_samples} is more than the study's "
                f"{len(conditions)} samples."
            )
        return settings.min_samples
    # At a curve's end, or in a cell of one, the leverage rule would settle for one sample. A gene
    # that is off in all the others would then look certain to change.
    fewest = _SHARE_EXPRESSED_ON_A_CURVE * len(conditions) if curved else 0
    return samples_needed(conditions, max(fewest, 1 if settings.published else 2))


def _largest_error(errors: Floats) -> float:
    """Two SDs of the least certain difference between two samples."""
    return 2 * float(np.sqrt(np.sum((errors[:, :, None] - errors[:, None]) ** 2, axis=0).max()))


def _centre_notes(uncertainty: float) -> tuple[str, ...]:
    if uncertainty < _UNCERTAINTY_WORTH_A_NOTE:
        return ()
    return (
        "Most genes change, so the counts do not show exactly where zero lies: all fold changes "
        f"of a comparison may be off together, by about {uncertainty:.2f} log2 in the least "
        "certain one. The tests and intervals allow for that.",
    )


def _conditions(design: Design) -> tuple[Floats, bool]:
    """The model by which genes are filtered and libraries sized, and whether it is a curve.

    Replicated visits each get a mean, so that a gene that is on only briefly stays, and so that
    no choice of curve changes the values.
    """
    if design.summary.time_model not in ("spline", "polynomial", "rhythm"):
        return design.matrix, False
    layout = design.layout
    cells = layout.samples.groupby(["group", "visit"]).ngroup().to_numpy()
    means = cells.max() + 1
    if len(cells) - means < _SHARE_OF_REPEATS * len(cells):
        return design.matrix, True
    return np.hstack([np.eye(means)[cells], covariate_columns(layout.covariates).matrix]), False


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


def _methods(
    settings: AnalysisSettings, needed: int, status: np.ndarray, uncertainty: float
) -> str:
    kept = f"{np.count_nonzero(status == OK):,} of {counted(len(status), 'gene')}"
    tested = f"No expression filter was applied, and {kept} could be tested."
    if settings.filter == "expression":
        tested = (
            f"Genes needed {settings.min_count:g} reads at the median depth in "
            f"{counted(needed, 'sample')}, and {settings.min_total_count:g} reads in all (Chen et "
            f"al. 2016); {kept} were tested."
        )
    how = _NORMALISATIONS.get(settings.normalise or "")
    if not how:
        return f"{tested} Counts were not normalised."
    if settings.renormalises:
        how += ", then corrected by the genes that hold still"
    if uncertainty:
        how += ". As most genes changed, the correction's uncertainty was added to standard errors"
    return f"{tested} Library sizes were normalised {how}."
