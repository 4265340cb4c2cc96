"""What a format 1 folder does not hold: the words for what release 0.1.0 did."""

from dataclasses import replace

import numpy as np

from kairoseq.results import Results, Units
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.words import counted, in_words

_NORMALISATIONS = {
    "tmm": "by the trimmed mean of M-values (TMM; Robinson and Oshlack 2010)",
    "upper-quartile": "by each sample's upper quartile of counts (Bullard et al. 2010)",
    "median-ratio": "by the median of ratios (Anders and Huber 2010)",
}
_ADJUSTMENTS = {
    "bh": "the Benjamini–Hochberg procedure (Benjamini and Hochberg 1995)",
    "storey": "q-values (Storey 2002), with the number of unchanged genes estimated from the "
    "histogram of p-values (Nettleton et al. 2006)",
}
_CORRELATIONS = {
    "car1": "a continuous first-order autoregressive correlation",
    "unstructured": "an unstructured correlation",
    "exchangeable": "one common correlation",
    "independent": "no correlation",
}
_STEPS = {
    "backward": "backward elimination",
    "forward": "forward selection",
    "two-ways-backward": "two-way stepwise regression from the full model",
    "two-ways-forward": "two-way stepwise regression from the intercept",
}


def upgraded(results: Results) -> Results:
    settings = results.settings
    if isinstance(settings, ProfileSettings):
        analysis = _profiles(results, settings)
    else:
        analysis = _repeated_measures(results, settings)
    steps = {"assay": _preparation(results), "fit": analysis, "clusters": [_clustering(results)]}
    methods = {step: " ".join(" ".join(sentences).split()) for step, sentences in steps.items()}
    return replace(
        results,
        settings=settings.without_ignored(),
        methods={step: text for step, text in methods.items() if text},
        units=Units() if settings.values_are_counts else Units("feature", "Normalised value"),
    )


def _joined(words: list[str]) -> str:
    return in_words(words, most=len(words))


def _preparation(results: Results) -> list[str]:
    settings = results.settings
    kept = f"{len(results.normalised):,} of {counted(len(results.fits), 'gene')}"
    if not settings.values_are_counts:
        return [f"Values were taken as already normalised, and {kept} could be tested."]
    if settings.filter == "expression":
        further = ", or if expressed in under a fifth of the samples" * _filtered_as_curve(results)
        tested = (
            f"Genes were left out if they had too few reads (Chen et al. 2016){further}; {kept} "
            "were tested."
        )
    else:
        tested = f"No expression filter was applied, and {kept} could be tested."
    how = _NORMALISATIONS.get(settings.normalise or "")
    if not how:
        return [tested, "Counts were not normalised."]
    if settings.renormalises:
        how += ", then corrected so that the genes' fitted effects cluster around zero"
    return [tested, f"Library sizes were normalised {how}."]


def _filtered_as_curve(results: Results) -> bool:
    """`profiles` filters a replicated study visit by visit, whatever the curve."""
    replicated = results.samples.groupby(["group", "visit"], observed=True).size().min() > 1
    by_visit = isinstance(results.settings, ProfileSettings) and replicated
    return results.design.time_model in ("spline", "polynomial") and not by_visit


def _repeated_measures(results: Results, settings: RunSettings) -> list[str]:
    design = results.design
    model = (
        "Counts were transformed to log2 counts per million with precision weights (voom; Law et "
        f"al. 2014), and each gene was fitted with a linear model ({design.model})."
    )
    names = {"group": "group", "time": "time", "interaction": "their interaction"}
    tested = [words for name, words in names.items() if name in results.tests]
    tests = (
        f"The effect{'s' * (len(tested) > 1)} of {_joined(tested)}, and contrasts,"
        if tested
        else "Contrasts"
    )
    threshold = (
        f"Contrasts were tested against an absolute log2 fold change of {settings.min_lfc:g} "
        "(McCarthy and Smyth 2009)."
    )
    return [
        model,
        _rmrnaseq(results, settings) if settings.method == "rmrnaseq" else _moderated(results),
        _quality_weights(results),
        f"{tests} were tested with moderated F and t statistics. {_bootstrap(results)}",
        threshold if settings.min_lfc else "",
        _significance(results),
    ]


def _rmrnaseq(results: Results, settings: RunSettings) -> str:
    kind = (settings.correlation or "car1") if results.design.repeated else "independent"
    if kind != "independent" and results.samples.groupby("subject")["visit"].nunique().max() == 1:
        kind = "exchangeable"
    correlation = _CORRELATIONS[kind]
    text = (
        f"Following rmRNAseq (Nguyen and Nettleton 2020), the model had {correlation} between a "
        "subject's samples and was fitted by restricted maximum likelihood, and variances were "
        "moderated across genes (Smyth 2004)."
    )
    return f"{text} {_positions(results, settings)}".strip() if kind == "car1" else text


def _moderated(results: Results) -> str:
    by_group = ", and scaled by each group's average variance" * (len(results.design.groups) > 1)
    weights = f"The weights were flattened for genes that varied more than the trend{by_group}. "
    if not results.design.repeated:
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


def _positions(results: Results, settings: RunSettings) -> str:
    if not 2 < len(results.time_positions) <= 12:
        return ""
    times = np.array(results.design.visit_times)
    if np.allclose(list(results.time_positions.values()), (times - times[0]) / np.ptp(times)):
        return "Time positions were the observed times, scaled to run from 0 to 1."
    source = "estimated" if settings.time_positions[0].casefold() == "estimate" else "given"
    values = _joined([f"{value:.2f}" for value in results.time_positions.values()])
    visits = _joined(list(results.time_positions))
    return f"The {source} time positions of visits {visits} were {values}."


def _quality_weights(results: Results) -> str:
    if not (count := int(np.sum(results.samples.get("quality_weight", 1.0) < 0.995))):
        return ""
    verb = "was" if count == 1 else "were"
    return f"{counted(count, 'sample')} with excess noise across genes {verb} given less weight."


def _bootstrap(results: Results) -> str:
    settings = results.settings
    drawn = results.estimates.get("genes_per_replicate", len(results.normalised))
    each = f" of {drawn:,} genes" if drawn < len(results.normalised) else ""
    tail = (
        ""
        if settings.method == "rmrnaseq"
        else ", and extended in the far tail by a fitted F distribution"
    )
    return (
        f"P-values came from a parametric bootstrap ({settings.bootstraps:,} replicates{each}, "
        f"seed {settings.seed}), pooled over genes{tail}."
    )


def _significance(results: Results) -> str:
    settings = results.settings
    return (
        f"Within each test, genes were called significant at a false discovery rate of "
        f"{100 * settings.fdr:g}%, using {_ADJUSTMENTS[settings.adjust or 'bh']}."
    )


def _profiles(results: Results, settings: ProfileSettings) -> list[str]:
    model = results.design.model
    engine = results.estimates.get("engine")
    if engine == "masigpro":
        family = (
            f"negative binomial regression with θ = {settings.theta:g}"
            if settings.family == "negative-binomial"
            else "least squares"
        )
        fit = (
            "Following maSigPro (Conesa et al. 2006; Nueda et al. 2014), each gene was fitted by "
            f"{family} ({model}), taking samples as independent, and tested against a constant."
        )
    elif engine == "repeated-measures":
        fit = (
            "Each gene's log2 counts per million, with precision weights (voom; Law et al. 2014), "
            f"were fitted with a curve ({model}) and tested against a constant. "
            f"{_moderated(results)} {_quality_weights(results)} {_bootstrap(results)}"
        )
    elif engine == "quasi-likelihood":
        fit = (
            f"Each gene was fitted by negative binomial regression ({model}) with library sizes as "
            "offsets, and tested against a constant by a quasi-likelihood F-test with moderated "
            "dispersions (Lund et al. 2012)."
        )
    else:
        fit = (
            f"Each gene was fitted by least squares ({model}), and tested against a constant by a "
            "moderated F-test (Smyth 2004)."
        )
    alpha = f"{settings.alpha or settings.fdr:g}"
    alpha += " divided by the number of terms" if settings.nvar_correction else ""
    origin = "" if engine == "masigpro" else ", as in maSigPro (Conesa et al. 2006)"
    step = _STEPS[settings.step]
    terms = f"The terms of each significant gene were chosen by {step} at p ≤ {alpha}{origin}."
    selection = f"Genes whose final model had R² above {settings.rsq or 0:g} were selected."
    return [fit, _significance(results), terms, selection if settings.rsq else ""]


def _clustering(results: Results) -> str:
    count = len(results.tables.get("cluster_summary", ()))
    if not count:
        return ""
    settings, clusters = results.settings, counted(count, "cluster")
    if not isinstance(settings, ProfileSettings):
        return (
            f"The standardised fitted profiles of significant genes formed {clusters} by k-means."
        )
    data = {
        "observed": "observed values",
        "coefficients": "regression coefficients",
    }.get(settings.cluster_data or "", "fitted profiles")
    linkage = "Ward's" if settings.linkage == "ward" else settings.linkage
    method = {
        "hclust": f"hierarchical clustering ({settings.distance} distance, {linkage} linkage)",
        "mclust": "a Gaussian mixture",
    }.get(settings.cluster_method or "", "k-means")
    return f"The selected genes' {data} were grouped into {clusters} by {method}."
