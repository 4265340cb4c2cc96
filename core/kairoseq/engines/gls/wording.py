"""What a generalised least squares fit did, for the methods paragraph."""

import numpy as np

from kairoseq.design.model import Design
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.method import Description
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.engines.gls.sandwich import Sandwich
from kairoseq.layout import Layout
from kairoseq.words import counted as number_of
from kairoseq.words import in_words

_MOST_STATED_POSITIONS = 12
_VOOM = (
    "Counts were transformed to log2 counts per million with precision weights (voom; Law et al. "
    "2014)"
)
_TREND = "Variances were allowed to follow a trend in the features' means"
_SANDWICH = (
    "Where subjects disagreed about an effect more than this covariance allows, its variance was "
    "raised toward the cluster-robust estimate."
)
_CORRELATIONS = {
    "car1": "a continuous first-order autoregressive correlation",
    "unstructured": "an unstructured correlation",
    "exchangeable": "one common correlation",
    "independent": "no correlation",
}


def methods_text(design: Design, described: Description, options: GlsOptions, genes: Genes) -> str:
    layout, counted, published = design.layout, genes.counted, options.method == "rmrnaseq"
    gene = "gene" if counted else "feature"
    sentences = [
        f"{_VOOM if counted else _TREND}, and each {gene} was fitted with a linear model "
        f"({design.summary.model}).",
        _rmrnaseq(layout, described, options) if published else _moderated(layout, gene, counted),
        _SANDWICH * (not published and Sandwich.applies_to(genes.solver)),
        _cages(layout, gene),
        _quality_weights(described, gene),
        _bootstrap(described, options, genes.count, gene),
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


def _moderated(layout: Layout, gene: str, counted: bool) -> str:
    steps = ["flattened for genes that held still or varied more than the trend"] * counted
    steps += ["scaled by each group's average variance"] * (len(layout.groups) > 1)
    weights = f"The weights were {', and '.join(steps)}. " if steps else ""
    if not layout.repeated:
        samples = "Samples" if layout.cage is None else "Apart from the level below, samples"
        return weights + (
            f"{samples} were taken as independent, and variances were moderated across {gene}s by "
            "empirical Bayes (Smyth 2004)."
        )
    return weights + (
        f"The correlation between a subject's samples was modelled for each {gene}, as in rmRNAseq "
        "(Nguyen and Nettleton 2020). Extending the empirical Bayes moderation of variances (Smyth "
        f"2004) to the whole covariance, each {gene}'s covariance was moderated towards a mixture "
        f"of covariance structures learned from the study's {gene}s, and coefficients were "
        "estimated by generalised least squares."
    )


def _cages(layout: Layout, gene: str) -> str:
    if layout.cage is None:
        return ""
    return (
        f"Each of the {len(layout.cage_labels):,} values of '{layout.names.nested_in}' had a "
        f"random level, whose variance was moderated across {gene}s too."
    )


def _quality_weights(described: Description, gene: str) -> str:
    weights = described.quality_weights
    if weights is None or not (count := int(np.sum(weights < 0.995))):
        return ""
    verb = "was" if count == 1 else "were"
    return (
        f"{number_of(count, 'sample')} with excess noise across {gene}s {verb} given less weight."
    )


def _bootstrap(described: Description, options: GlsOptions, genes: int, gene: str) -> str:
    drawn = described.estimates.get("genes_per_replicate", genes)
    each = f" of {drawn:,} {gene}s" if drawn < genes else ""
    tail = ", and extended by a fitted F distribution whose far tail was made heavier"
    uneven = " Its noise was made as uneven between groups, visits and samples as the residuals."
    ours = options.method == "moderated"
    return (
        "Hypotheses were tested with moderated F and t statistics. P-values came from a parametric "
        f"bootstrap ({options.bootstraps:,} replicates{each}, seed {options.seed}), pooled over "
        f"{gene}s{tail * ours}.{uneven * ours}"
    )
