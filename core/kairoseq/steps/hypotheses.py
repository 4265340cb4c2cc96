"""The design's joint tests and contrasts, as tables."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.design.model import Hypothesis
from kairoseq.engines.fit import Fit, Test
from kairoseq.progress import Progress
from kairoseq.results import Results
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.steps.step import Analysis, Section
from kairoseq.steps.tables import ranked_table

_ADJUSTMENTS = {
    "bh": "the Benjamini–Hochberg procedure (Benjamini and Hochberg 1995)",
    "storey": "q-values (Storey 2002), with the number of true null hypotheses estimated from the "
    "histogram of p-values (Nettleton et al. 2006)",
}
_COMBINED = (
    "Tests over many times also tried simpler shapes, such as a straight line, and their p-values "
    "were combined by the Cauchy method (Liu and Xie 2020). "
)


def hypotheses(analysis: Analysis, results: Results) -> Section:
    fit, settings = analysis.fit, analysis.settings
    tests, contrasts = hypothesis_tables(fit, analysis.dataset.genes, settings, analysis.progress)
    return Section(
        methods=_COMBINED * any(test.directions for test in fit.design.tests)
        + _methods(settings, results),
        questions={h.question.name: h.question for h in fit.design.tests + fit.design.contrasts},
        tests=tests,
        contrasts=contrasts,
    )


def hypothesis_tables(
    fit: Fit, genes: pd.DataFrame, settings: RunSettings | ProfileSettings, progress: Progress
) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """The tests' and the contrasts'. `genes` names the input rows of the fit's assay."""
    design, ok, min_lfc = fit.design, fit.converged, getattr(settings, "min_lfc", 0.0)
    average = np.nanmean(fit.assay.values, axis=1)

    def table(change: Floats, columns: dict[str, Floats]) -> pd.DataFrame:
        columns = {"logFC": change, "AveExpr": average, **columns}
        kept = {name: values[ok] for name, values in columns.items()}
        return ranked_table(genes, fit.assay.rows[ok], kept, settings.adjust or "bh")

    tests, contrasts = {}, {}
    with progress.stage("Ranking genes", len(design.tests + design.contrasts)) as stage:
        fit.heartbeat = stage.heartbeat
        for each in design.tests:
            tests[each.question.name] = table(
                fit.fold_changes(each.components), joint_test(fit, each)
            )
            stage.advance()
        for each in design.contrasts:
            columns = _contrast(fit, each.matrix, min_lfc)
            if each.smooth is not None:
                smooth = _contrast(fit, each.smooth, min_lfc)
                columns = {k: np.where(fit.bent, own, smooth[k]) for k, own in columns.items()}
            contrasts[each.question.name] = table(columns.pop("logFC"), columns)
            stage.advance()
    return tests, contrasts


def joint_test(fit: Fit, hypothesis: Hypothesis) -> dict[str, Floats]:
    whole = _test(fit, hypothesis.matrix)
    if not hypothesis.directions:
        return {"F": whole.statistic, "P.Value": whole.p_value}
    p_values = np.array(
        [whole.p_value, *(_test(fit, part).p_value for part in hypothesis.directions)]
    )
    return {"F": whole.statistic, "P.Value": _cauchy_combination(p_values, hypothesis.weights)}


def _test(fit: Fit, matrix: Floats) -> Test:
    test, inflation = fit.test(matrix), fit.inflation(matrix)
    if np.isscalar(inflation):
        return test
    statistic = test.statistic / inflation
    return Test(statistic, np.fmax(test.null.p_value(statistic), test.p_value), test.null)


def _cauchy_combination(p_values: Floats, weights: Floats | None) -> Floats:
    """Of each column. Small values keep their level under any correlation (Liu and Xie 2020)."""
    mean = np.average(1 / np.tan(np.pi * np.clip(p_values, 1e-300, 0.999)), 0, weights)
    return np.arctan2(1, mean) / np.pi


def _contrast(fit: Fit, row: Floats, min_lfc: float) -> dict[str, Floats]:
    test, change = _test(fit, row), fit.fold_changes(row)
    error = fit.standard_errors(row)[:, 0] * np.sqrt(fit.inflation(row))
    margin, p_value = error * np.sqrt(test.null.quantile(0.05)), test.p_value
    beyond = np.abs(change) - min_lfc
    if min_lfc:
        # TREAT (McCarthy and Smyth 2009): how often a true change at the threshold would look
        # this large, in either direction.
        near = test.null.p_value((beyond / error) ** 2) / 2
        far = test.null.p_value(((beyond + 2 * min_lfc) / error) ** 2) / 2
        p_value = np.where(beyond > 0, near, 1 - near) + far
    t = np.sign(change) * np.maximum(beyond, 0) / error
    return {
        "logFC": change,
        "t": t,
        "P.Value": p_value,
        "SE": error,
        "CI.L": change - margin,
        "CI.R": change + margin,
    }


def _methods(settings: RunSettings | ProfileSettings, results: Results) -> str:
    feature = results.units.feature
    text = (
        f"Within each test, {feature}s were called significant at a false discovery rate of "
        f"{100 * settings.fdr:g}%, using {_ADJUSTMENTS[settings.adjust or 'bh']}."
    )
    if min_lfc := getattr(settings, "min_lfc", 0):
        size = "log2 fold change" if feature == "gene" else "difference"
        slopes = ", and slopes against as much for each unit of the trait"
        return (
            f"Contrasts were tested against an absolute {size} of {min_lfc:g}"
            f"{slopes * bool(results.design.trait)} (McCarthy and Smyth 2009). {text}"
        )
    return text
