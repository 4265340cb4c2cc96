"""Every test and contrast again, for sets of genes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Mask
from kairoseq.errors import InputError
from kairoseq.results import Results
from kairoseq.sets import GeneSets, SetResults
from kairoseq.settings.genes import GeneSettings
from kairoseq.steps.step import Analysis, Section
from kairoseq.words import counted, in_words

if TYPE_CHECKING:
    from scipy import sparse

_CHANGING_FDR, _LEAST_STEADY_SHARE = 0.2, 0.25
_SETS_IN_A_SUMMARY = 3


def gene_sets(analysis: Analysis, results: Results) -> Section | None:
    if (given := analysis.dataset.gene_sets) is None:
        return None
    from kairoseq.genesets.overlaps import cluster_sets
    from kairoseq.genesets.study import SetStudy
    from kairoseq.genesets.tables import SetTables

    fit, settings, rows = analysis.fit, analysis.settings, results.normalised.index
    design, weights = fit.design, fit.record.quality_weights
    with analysis.progress.stage("Testing gene sets", len(results.questions) + 1) as stage:
        sets, members = _tested(given, rows, len(results.fits), settings)
        study = SetStudy(
            members,
            fit.assay.values[fit.converged],
            _steady(results),
            design,
            np.ones(len(design.matrix)) if weights is None else weights,
            settings.seed,
        )
        tables = SetTables(study, members, sets["set"], given.gene_names[rows], settings.fdr)
        stage.advance()
        found = {}
        for hypothesis in design.tests + design.contrasts:
            name = hypothesis.question.name
            genes = (results.tests | results.contrasts)[name]
            found[name] = tables.table(hypothesis, genes, contrast=name in results.contrasts)
            stage.advance()
        labels = results.tables["clusters"]["cluster"].reindex(rows, fill_value=0)
        rich = cluster_sets(members, labels.to_numpy(np.int64))
    rich.insert(1, "set", sets["set"].to_numpy()[rich.index])
    scores = pd.DataFrame(study.scores.round(4), columns=list(results.samples.index))
    scores.insert(0, "set", sets["set"], allow_duplicates=True)
    summary = results.tables["cluster_summary"]
    best = rich.groupby("cluster").head(_SETS_IN_A_SUMMARY).groupby("cluster")["set"].agg("; ".join)
    return Section(
        methods=_methods(sets, settings, results.units.feature),
        sets=SetResults(
            sets.assign(genes=tables.member_names()),
            {name: found[name] for name in results.tests},
            {name: found[name] for name in results.contrasts},
            scores,
            rich,
            *study.curves(design.grid_matrix),
            gene_rows=rows.to_numpy(np.int32)[members.indices],
        ),
        tables={
            "cluster_summary": summary.assign(
                sets=pd.array([best.get(each, "") for each in summary["cluster"]], dtype=object)
            )
        },
        notes=_left_out(len(given.table) - len(sets), len(given.table), settings),
    )


def _tested(
    given: GeneSets, rows: pd.Index, genes: int, settings: GeneSettings
) -> tuple[pd.DataFrame, "sparse.csr_array"]:
    """The sets of an allowed size, and their tested genes as sets × genes."""
    from scipy import sparse

    entries = np.ones(len(given.genes)), given.genes, given.starts
    members = sparse.csr_array(entries, shape=(len(given.table), genes))[:, rows.to_numpy()]
    sizes = np.diff(members.indptr).astype(np.int64)
    kept = (sizes >= settings.min_set_size) & (sizes <= settings.max_set_size)
    if not (kept := kept & (sizes < len(rows))).any():
        raise InputError(
            f"No gene set has {settings.min_set_size:,} to {settings.max_set_size:,} of the tested "
            f"genes; they have {sizes.min():,} to {sizes.max():,}. Change --min-set-size or "
            "--max-set-size."
        )
    return given.table.assign(size=sizes)[kept].reset_index(drop=True), members[kept]


def _steady(results: Results) -> Mask:
    """The genes with no sign of change; or, where nearly all have one, those with the least."""
    rows, tables = results.normalised.index, results.tests or results.contrasts
    least: Floats = np.fmin.reduce([each["adj.P.Val"].reindex(rows) for each in tables.values()])
    least = np.nan_to_num(least, nan=1)
    return least >= min(_CHANGING_FDR, np.quantile(least, 1 - _LEAST_STEADY_SHARE))


def _left_out(count: int, total: int, settings: GeneSettings) -> tuple[str, ...]:
    if not count:
        return ()
    return (
        f"Left out {count:,} of the {total:,} gene sets, for having fewer than "
        f"{settings.min_set_size:,} or more than {settings.max_set_size:,} tested genes.",
    )


def _methods(sets: pd.DataFrame, settings: GeneSettings, feature: str) -> str:
    return (
        f"For {counted(len(sets), 'gene set')} from {in_words(list(sets['source'].unique()))} with "
        f"{settings.min_set_size:,} to {settings.max_set_size:,} tested {feature}s, each sample "
        "was scored by the inverse-variance weighted mean of the set's members, less that of "
        f"unchanged {feature}s of like abundance. Scores were tested under the {feature}s' design "
        "by generalised least squares, with a cluster-robust variance (Bell and McCaffrey 2002) "
        "shrunk toward the model's. Sets whose members change in both directions were tested by "
        "their mean rank-based normal score, allowing for the correlation between them (after Wu "
        "and Smyth 2012). Each test was adjusted over the sets by the Benjamini–Hochberg procedure."
    )
