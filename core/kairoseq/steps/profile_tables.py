"""The tables that only `profiles` has. Each is indexed by the gene's row in the input."""

import numpy as np
import pandas as pd

from kairoseq.design.model import Design
from kairoseq.design.terms import list_names
from kairoseq.settings import ProfileSettings
from kairoseq.steps.selection import Selection
from kairoseq.steps.tables import gene_table


def profile_table(
    genes: pd.DataFrame,
    status: np.ndarray,
    screening: pd.DataFrame,
    selection: Selection,
    clusters: dict[str, pd.DataFrame],
    design: Design,
) -> pd.DataFrame:
    """Every input gene. A term's estimate and p are missing where its model leaves it out."""
    screened = selection.gene_ids.index

    def spread(values: np.ndarray | pd.Series) -> np.ndarray:
        indexed = values if isinstance(values, pd.Series) else pd.Series(values, screened)
        return indexed.reindex(genes.index).to_numpy(dtype=float)

    columns = {
        "status": status,
        "P.Value": spread(screening["P.Value"]),
        "adj.P.Val": spread(screening["adj.P.Val"]),
        "r2": spread(selection.r2),
        "selected": genes.index.isin(screened[selection.selected]),
        "cluster": spread(clusters["clusters"]["cluster"]),
    }
    for term, name in enumerate(design.coefficients[: len(design.terms)]):
        kept = selection.included[:, term]
        columns[f"beta_{name}"] = spread(np.where(kept, selection.estimates[:, term], np.nan))
        columns[f"p_{name}"] = spread(selection.term_p[:, term])
    if selection.model_p is not None:
        columns["model_p"] = spread(selection.model_p)
    return gene_table(genes, np.arange(len(genes)), columns).astype({"cluster": "Int64"})


def series_table(selection: Selection, design: Design) -> pd.DataFrame:
    """Each group's own curve: the reference's coefficients plus the group's differences."""
    terms, groups = design.terms, np.array(design.layout.group_labels, dtype=object)
    genes, orders = len(selection.genes), terms.basis.degree + 1
    estimates = np.nan_to_num(selection.estimates)
    betas = np.zeros((genes, len(groups), orders))
    for term, (group, order) in enumerate(zip(terms.group, terms.order, strict=True)):
        owners = slice(group, group + 1) if group else slice(None)
        betas[:, owners, order] += estimates[:, term, None]
    table = selection.gene_ids.repeat(len(groups)).to_frame("gene_id")
    columns = {f"beta{order}": betas[:, :, order].ravel() for order in range(orders)}
    return table.assign(group=np.tile(groups, genes), **columns)


def influence_table(selection: Selection, design: Design) -> pd.DataFrame:
    gene, sample = np.nonzero(np.asarray(selection.influential))
    names = design.layout.samples.index.to_numpy(dtype=object)
    return selection.gene_ids.iloc[gene].to_frame("gene_id").assign(sample=names[sample])


def list_table(
    selection: Selection,
    significant: dict[str, pd.Index],
    design: Design,
    settings: ProfileSettings,
) -> pd.DataFrame:
    """The selected genes: all, by term, and by group.

    A group's list follows that group's own test where there is one, and else its terms.
    """
    terms, ids = design.terms, selection.gene_ids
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
    tested = {test.question.group: significant[test.question.name] for test in design.tests}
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
