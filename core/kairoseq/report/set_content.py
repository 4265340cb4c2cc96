"""The report's section on gene sets."""

from collections.abc import Iterator, Sequence

from kairoseq.report.document import Block, Heading, Table, Text
from kairoseq.report.lookup import noun
from kairoseq.report.sets import ranks_by_enrichment, set_findings, sets_of
from kairoseq.report.wording import decimal, probability
from kairoseq.results import Results
from kairoseq.words import counted

LISTED_SETS, LEADING_GENES, SETS_A_CLUSTER = 8, 4, 3
SETS = 1  # their place among the sources of the page's table


def set_tables(results: Results, questions: Sequence[str]) -> Iterator[Block]:
    sets, word = sets_of(results), noun(results)
    yield Text(
        f"{counted(len(sets.members), 'set')} had enough {word}s in this study. Each gets a score "
        f"in every sample, which is tested as a {word} is. A second test finds sets whose {word}s "
        "move both ways. Sets that repeat a better one are counted with it."
    )
    for name in questions:
        found = set_findings(results, name)
        yield Heading(results.questions[name].text)
        if found.empty:
            yield Text("No set is significant.")
            continue
        ranked = ranks_by_enrichment(results, name)
        yield Text(
            f"{counted(len(found), 'distinct set')}."
            + f" So many {word}s change that sets are ranked by how much more theirs do." * ranked
        )
        rows, links = [], []
        for each in found.head(LISTED_SETS).to_dict("records"):
            genes = ", ".join(
                str(each["leading_genes"]).replace(", ", ",").split(",")[:LEADING_GENES]
            )
            similar = f" (and {each['similar']:,} like it)" * bool(each["similar"])
            p_values = (probability(each[column]) for column in ("adj.P.Val", "adj.P.Val.mixed"))
            rows.append([each["set"] + similar, genes, decimal(each["logFC"]), *p_values])
            links.append({"question": name, "source": str(SETS), "name": each["set"]})
        yield Table(["Set", "Led by", "logFC", "adj.P.Val", "Both ways"], rows, 3, links)


def cluster_sets(results: Results) -> Iterator[Block]:
    table, word = sets_of(results).clusters, noun(results)
    if len(table):
        yield Heading("Sets that the clusters are rich in")
        yield Text(f"This describes the clusters, against all tested {word}s. It is not a test.")
        best = table.groupby("cluster", sort=False).head(SETS_A_CLUSTER)
        rows = [
            [f"Cluster {row.cluster}", row.set, f"{row.genes:,}", f"{row.expected:.1f}"]
            for row in best.itertuples()
        ]
        yield Table(["Cluster", "Set", f"{word.capitalize()}s", "Expected"], rows, 2)
