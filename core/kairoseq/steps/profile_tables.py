"""The tables that only `profiles` has. Each is indexed by the gene's row in the input."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.model import Design
from kairoseq.design.terms import Terms, list_names
from kairoseq.engines.fit import Submodels
from kairoseq.results import Results
from kairoseq.settings import ProfileSettings
from kairoseq.steps.tables import gene_table
from kairoseq.steps.unanswered import UNANSWERED


@dataclass(frozen=True)
class Selection:
    fits: Submodels  # of all fitted genes; those that failed the screening keep the full model
    terms: Terms
    alpha: float
    rows: Ints  # the input rows of those that passed it. What follows has a row for each.
    included: Mask
    # For each term, per unit of the user's time: ours in log2, masigpro's on the link's scale.
    estimates: Floats
    term_p: Floats  # NaN for a term that is left out or not estimable
    r2: Floats
    selected: Mask
    model_p: Floats | None
    influential: Mask | None


def profile_tables(
    selection: Selection,
    genes: pd.DataFrame,
    results: Results,
    design: Design,
    settings: ProfileSettings,
) -> dict[str, pd.DataFrame]:
    ids = genes["gene_id"].iloc[selection.rows]
    tables = {
        "profiles": _profile_table(selection, genes, results, design),
        "gene_lists": _list_table(selection, ids, results, design, settings),
        "series_coefficients": _series_table(selection, ids, design),
    }
    if selection.influential is not None:
        tables["influential_samples"] = _influence_table(selection, ids, design)
    return tables


def _profile_table(
    selection: Selection, genes: pd.DataFrame, results: Results, design: Design
) -> pd.DataFrame:
    """Every input gene. A term's estimate and p are missing where its model leaves it out."""
    screened, screening = genes.index[selection.rows], results.tests["profile"]

    def spread(values: np.ndarray | pd.Series) -> np.ndarray:
        indexed = values if isinstance(values, pd.Series) else pd.Series(values, screened)
        return indexed.reindex(genes.index).to_numpy(dtype=float)

    status = results.fits["status"]
    unanswered = status.index.isin(screening.index[screening["P.Value"].isna()])
    columns = {
        "status": status.mask(unanswered, UNANSWERED).to_numpy(),
        "P.Value": spread(screening["P.Value"]),
        "adj.P.Val": spread(screening["adj.P.Val"]),
        "r2": spread(selection.r2),
        "selected": genes.index.isin(screened[selection.selected]),
        "cluster": np.full(len(genes), np.nan),  # for the next step to fill
    }
    for term, name in enumerate(design.coefficients[: len(selection.terms)]):
        kept = selection.included[:, term]
        columns[f"beta_{name}"] = spread(np.where(kept, selection.estimates[:, term], np.nan))
        columns[f"p_{name}"] = spread(selection.term_p[:, term])
    if selection.model_p is not None:
        columns["model_p"] = spread(selection.model_p)
    return gene_table(genes, np.arange(len(genes)), columns)


def _series_table(selection: Selection, ids: pd.Series, design: Design) -> pd.DataFrame:
    """Each group's own curve: the reference's coefficients plus the group's differences."""
    terms, groups = selection.terms, np.array(design.layout.group_labels, dtype=object)
    genes, orders = len(ids), terms.basis.degree + 1
    estimates = np.nan_to_num(selection.estimates)
    betas = np.zeros((genes, len(groups), orders))
    for term, (group, order) in enumerate(zip(terms.group, terms.order, strict=True)):
        owners = slice(group, group + 1) if group else slice(None)
        betas[:, owners, order] += estimates[:, term, None]
    table = ids.repeat(len(groups)).to_frame("gene_id")
    columns = {f"beta{order}": betas[:, :, order].ravel() for order in range(orders)}
    return table.assign(group=np.tile(groups, genes), **columns)


def _influence_table(selection: Selection, ids: pd.Series, design: Design) -> pd.DataFrame:
    gene, sample = np.nonzero(np.asarray(selection.influential))
    names = design.layout.samples.index.to_numpy(dtype=object)
    return ids.iloc[gene].to_frame("gene_id").assign(sample=names[sample])


def _list_table(
    selection: Selection,
    ids: pd.Series,
    results: Results,
    design: Design,
    settings: ProfileSettings,
) -> pd.DataFrame:
    """The selected genes: all, by term, and by group.

    A group's list follows that group's own test where there is one, and else its terms.
    """
    terms = selection.terms
    reported = ~np.isnan(selection.term_p)
    reported[:, 0] = selection.term_p[:, 0] < selection.alpha
    lists = [("all", "all", selection.selected)]
    first = 0 if settings.method == "masigpro" else 1
    lists += [("term", design.coefficients[t], reported[:, t]) for t in range(first, len(terms))]
    eligible = {
        "all": np.ones(len(terms), dtype=bool),
        "dummy": np.arange(len(terms)) > 0,
        "none": terms.order > 0,
    }[settings.significant_intercept]
    tested = {
        results.questions[name].group: results.significant_rows(name) for name in results.tests
    }
    labels = design.layout.group_labels
    for group, name in enumerate(list_names(design.layout)):
        if labels[group] in tested:
            members = ids.index.isin(tested[labels[group]])
        else:
            members = reported[:, eligible & (terms.group == group)].any(axis=1)
        lists.append(("group", name, members))
    return pd.concat(
        pd.DataFrame({"kind": kind, "list": name, "gene_id": ids[selection.selected & members]})
        for kind, name, members in lists
    )
