"""The one report over all parts of a split study."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from kairoseq.parts import ACROSS_PARTS, PartResults
from kairoseq.report.content import repeating
from kairoseq.report.document import (
    AcrossParts,
    Block,
    Document,
    Heading,
    Notice,
    Picture,
    Section,
    Table,
    Text,
)
from kairoseq.report.lookup import gene_names, main_question, noun, short_title, table_of
from kairoseq.report.plots import describe
from kairoseq.report.plots.parts import across_parts, responses, shared_questions
from kairoseq.report.plots.trajectories import MOST_GENES, gene_caption
from kairoseq.report.verdict import verdict
from kairoseq.report.wording import percent, probability
from kairoseq.results import Results
from kairoseq.words import counted

PRINTED_GENES = 3


def compose_parts(study: PartResults) -> Document:
    word, column = noun(next(iter(study.parts.values()))), study.settings.split_by
    samples = sum(len(part.samples) for part in study.parts.values())
    failed = f" · {len(study.failures):,} not analysed" * bool(study.failures)
    sections = [
        Section("found", "Which parts respond?", [*_found(study, word)]),
        Section("trust", "Can I trust it?", [*_trust(study)]),
        Section(
            "shares", "Proportions", [*_shares(study.proportions)] if study.proportions else []
        ),
        Section("genes", f"One {word} in every part", [*_genes(study)]),
        Section("paper", "For the paper", [*_paper(study)]),
    ]
    subtitle = f"{counted(len(study.parts), 'part')} · {counted(samples, 'sample')}{failed}"
    return Document(f"One analysis for each {column}", subtitle, sections, word)


def _links(study: PartResults) -> list[dict[str, str]]:
    return [{"address": f"{quote(study.folders[value])}/report.html"} for value in study.parts]


def _found(study: PartResults, word: str) -> Iterator[Block]:
    fdr, names = study.settings.fdr, shared_questions(study.parts)
    yield Text(
        f"Each part was analysed by itself, and has its own report. The first number counts the "
        f"{word}s significant at a false discovery rate of {percent(fdr)} within that part and "
        f"question. The number in brackets adjusts over all parts together ({ACROSS_PARTS}): use "
        "it if you will report whichever parts respond."
    )

    def counts(part: Results, name: str) -> str:
        if name not in part.questions:
            return "–"
        across = (table_of(part, name)[ACROSS_PARTS] <= fdr).sum()
        return f"{len(part.significant_rows(name)):,} ({across:,})"

    rows = [
        [value, f"{len(part.samples):,}", *(counts(part, name) for name in names)]
        for value, part in study.parts.items()
    ]
    header = [str(study.settings.split_by), "Samples", *map(short_title, names)]
    texts = {n: part.questions[n].text for part in study.parts.values() for n in part.questions}
    yield Text(" ".join(f"{short_title(name)}: {texts[name]}" for name in names))
    yield Table(header, rows, 1 + len(names), _links(study), folded=False)
    if study.failures:
        reasons = [f"{value}: {why}" for value, why in study.failures.items()]
        yield Notice("Not analysed", reasons, warning=True)
    caption = (
        f"A part with more samples or deeper libraries finds more {word}s for the same response."
    )
    yield Picture("responses", "Findings in each part", caption, partial(responses, study.parts))


def _trust(study: PartResults) -> Iterator[Block]:
    if study.warnings:
        yield Notice("Notes from the analysis", study.warnings)
    rows = [(value, " ".join(verdict(part))) for value, part in study.parts.items()]
    yield Table((), rows, links=_links(study), folded=False)


def _shares(shares: Results) -> Iterator[Block]:
    names, parts = list(shares.tests or shares.contrasts)[:4], gene_names(shares)
    yield Text(
        "Each part's share of a sample's cells, tested with the same design. The table gives "
        "adjusted p-values. Shares add up to 1, so when one rises the others fall."
    )
    order = table_of(shares).index
    rows = [
        [parts[row], *(probability(table_of(shares, name).at[row, "adj.P.Val"]) for name in names)]
        for row in order
    ]
    yield Table(["Part", *map(short_title, names)], rows, len(names), folded=False)
    plot = describe(shares, "genes", genes=order[:MOST_GENES].tolist())
    plot = replace(plot, panels=[replace(panel, link=None) for panel in plot.panels])
    yield Picture("proportions", "Each part's share", gene_caption(shares), lambda: plot)


def _genes(study: PartResults) -> Iterator[Block]:
    yield AcrossParts()
    tops = [
        table_of(part, main_question(part)).iloc[:PRINTED_GENES] for part in study.parts.values()
    ]
    best = sorted((p, row) for top in tops for row, p in top["P.Value"].items())
    caption = gene_caption(next(iter(study.parts.values())))
    words = iter([("The strongest findings", caption)])
    for row in list(dict.fromkeys(row for _, row in best))[:PRINTED_GENES]:
        draw = partial(across_parts, study.parts, row)
        yield Picture(f"gene-{row}", *next(words, ("", "")), draw, paper_only=True)


def _paper(study: PartResults) -> Iterator[Block]:
    yield Heading("Methods")
    yield Text(
        f"The samples were split by {study.settings.split_by}, and each of the "
        f"{len(study.parts):,} parts was filtered, normalised and tested separately. P-values were "
        "adjusted within each part, and again over all parts for each question.",
        to_copy=True,
    )
    yield Text("Each part's own report has the rest of its methods, with the references.")
    yield from repeating(study.provenance)
