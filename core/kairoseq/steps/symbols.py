"""The genes' symbols, in the tables that have only their ids."""

from kairoseq.results import Results
from kairoseq.steps.step import Analysis, Section


def symbols(analysis: Analysis, results: Results) -> Section | None:
    if "symbol" not in (genes := analysis.dataset.genes):
        return None
    return Section(
        tables={
            name: table.assign(symbol=genes["symbol"][table.index].to_numpy())
            for name, table in results.tables.items()
            if "gene_id" in table and "symbol" not in table
        }
    )
