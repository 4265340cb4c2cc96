"""What a generalised least squares fit did, for the methods paragraph."""

import numpy as np

from kairoseq.design.model import Design
from kairoseq.engines.gls.method import Description
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.layout import Layout
from kairoseq.words import counted, in_words

_MOST_STATED_POSITIONS = 12
_CORRELATIONS = {
    "car1": "a continuous first-order autoregressive correlation",
    "unstructured": "an unstructured correlation",
    "exchangeable": "one common correlation",
    "independent": "no correlation",
}


def methods_text(design: Design, described: Description, options: GlsOptions, genes: int) -> str:
    layout, published = design.layout, options.method == "rmrnaseq"
    sentences = [
        "Counts were transformed to log2 counts per million with precision weights (voom; Law et "
        f"al. 2014), and each gene was fitted with a linear model ({design.summary.model}).",
        _rmrnaseq(layout, described, options) if published else _moderated(layout),
        _quality_weights(described),
        _bootstrap(described, options, genes),
    ]
    return " ".join(filter(None, sentences))


def _rmrnaseq(layout: Layout, described: Description, options: GlsOptions) -> str:
    kind = options.correlation if layout.repeated else "independent"
    if kind == "car1" and not layout.longitudinal:
        kind = "exchangeable"
    text = (
        f"Following rmRNAseq (Nguyen and Nettleton 2020), the model had {_CORRELATIONS[kind]} "
        "between a subject's samples and was fitted by restricted maximum likelihood, and "
        "variances were moderated across genes (Smyth 2004)."
    )
    positions, times = described.positions, layout.visit_times
    if positions is None or not 2 < len(positions) <= _MOST_STATED_POSITIONS:
        return text
    if np.allclose(positions, (times - times[0]) / np.ptp(times)):
        return f"{text} Time positions were the observed times, scaled to run from 0 to 1."
    source = "estimated" if options.time_positions[0].casefold() == "estimate" else "given"
    visits, values = (
        in_words(each, _MOST_STATED_POSITIONS)
        for each in (layout.visits, [f"{value:.2f}" for value in positions])
    )
    return f"{text} The {source} time positions of visits {visits} were {values}."


def _moderated(layout: Layout) -> str:
    by_group = ", and scaled by each group's average variance" * (len(layout.groups) > 1)
    weights = f"The weights were flattened for genes that varied more than the trend{by_group}. "
    if not layout.repeated:
        return weights + (
            "Samples were taken as independent, and variances were moderated across genes by "
            "empirical Bayes (Smyth 2004)."
        )
    return weights + (
        "The correlation between a subject's samples was modelled for each gene, as in rmRNAseq "
        "(Nguyen and Nettleton 2020). Extending the empirical Bayes moderation of variances (Smyth "
        "2004) to the whole covariance, each gene's covariance was moderated towards a mixture of "
        "covariance structures learned from the study's genes, and coefficients were estimated by "
        "generalised least squares."
    )


def _quality_weights(described: Description) -> str:
    weights = described.quality_weights
    if weights is None or not (count := int(np.sum(weights < 0.995))):
        return ""
    verb = "was" if count == 1 else "were"
    return f"{counted(count, 'sample')} with excess noise across genes {verb} given less weight."


def _bootstrap(described: Description, options: GlsOptions, genes: int) -> str:
    drawn = described.estimates.get("genes_per_replicate", genes)
    each = f" of {drawn:,} genes" if drawn < genes else ""
    tail = ", and extended in the far tail by a fitted F distribution"
    return (
        "Hypotheses were tested with moderated F and t statistics. P-values came from a parametric "
        f"bootstrap ({options.bootstraps:,} replicates{each}, seed {options.seed}), pooled over "
        f"genes{tail * (options.method == 'moderated')}."
    )
