"""The report's content: what was found, can I trust it, which genes, and what do I write."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kairoseq.report.directions import directions
from kairoseq.report.document import (
    Answers,
    Block,
    Code,
    Document,
    GeneTables,
    Heading,
    Notice,
    Picture,
    Section,
    Table,
    Text,
    Verdict,
)
from kairoseq.report.glossary import glossary
from kairoseq.report.lookup import (
    are_reads,
    count_significant,
    down_weighted,
    fragile_rows,
    gene_names,
    in_own_words,
    main_question,
    noun,
    on_log_scale,
    table_of,
)
from kairoseq.report.methods import methods_text
from kairoseq.report.plots import Chart, charts
from kairoseq.report.plots.effects import effects
from kairoseq.report.plots.samples import pca_colourings
from kairoseq.report.quality import SampleQuality, assess_samples
from kairoseq.report.references import cited_in
from kairoseq.report.schedule import has_shared_visits
from kairoseq.report.sensitivity import (
    COMPARISONS,
    POWER,
    changed_share,
    detectable_change,
    p_value_pattern,
    power_command,
    size_in_words,
)
from kairoseq.report.set_content import cluster_sets, set_tables
from kairoseq.report.verdict import verdict
from kairoseq.report.wording import decimal, percent, probability
from kairoseq.results import Results
from kairoseq.settings import ProfileSettings
from kairoseq.settings.command import quoted
from kairoseq.steps.sample_checks import flagged_samples
from kairoseq.words import counted, in_words

PLOTTED_QUESTIONS, PLOTTED_GENES, HEATMAP_GENES, LISTED_GENES = 3, 6, 30, 10
MOST_PRINTED_QUESTIONS = 24
_NONE = pd.DataFrame()


def compose(results: Results) -> Document:
    available = charts(results)
    on_sets = {name: available.pop(name) for name in list(available) if name.startswith("set_")}
    quality = assess_samples(results)
    profiles = isinstance(results.settings, ProfileSettings)
    measured = "expression" if are_reads(results) else "abundance"
    title = f"{measured.capitalize()} profiles" if profiles else f"Differential {measured}"
    return Document(
        title + " over time" * (len(results.design.visits) > 1),
        _study_in_a_line(results),
        [
            Section("found", "What was found", [*_found(results)]),
            Section("trust", "Can I trust it?", [*_trust(results, quality)]),
            Section("patterns", "Patterns", [*_patterns(results, available)]),
            Section("sets", "Gene sets", [*_sets(results, on_sets)] if results.sets else []),
            Section("genes", f"Which {noun(results)}s?", [*_genes(results, available)]),
            Section("checks", "Checks", [*_pictures(results, available, "trust")]),
            Section("paper", "For the paper", [*_paper(results)]),
        ],
        noun(results),
    )


def _study_in_a_line(results: Results) -> str:
    design, samples = results.design, results.samples
    parts = [counted(len(samples), "sample")]
    if design.repeated:
        parts.append(counted(samples["subject"].nunique(), "subject"))
    if len(design.groups) > 1:
        parts.append(counted(len(design.groups), "group"))
    occasion = "visit" if design.repeated and has_shared_visits(samples, design) else "time"
    if len(design.visits) > 1:
        parts.append(counted(len(design.visits), occasion))
    parts.append(
        f"{len(results.normalised):,} of {counted(len(results.fits), noun(results))} tested"
    )
    return " · ".join(parts)


def _main_questions(results: Results) -> list[str]:
    """The joint tests and the user's own contrasts; failing those, the first contrasts."""
    own = [name for name in results.contrasts if results.questions[name].kind == "custom"]
    return [*results.tests, *own] or list(results.contrasts)[:PLOTTED_QUESTIONS]


def _pictures(results: Results, available: dict[str, Chart], section: str) -> Iterator[Picture]:
    for chart in available.values():
        if chart.section == section and chart.in_report:
            colourings = pca_colourings(results) if chart.name == "pca" else {}
            yield Picture(chart.name, chart.title, chart.caption, chart.describe, False, colourings)


def _found(results: Results) -> Iterator[Block]:
    fdr, main = results.settings.fdr, _main_questions(results)
    tallies = {name: count_significant(results, name) for name in results.questions}
    if any(tally.total for tally in tallies.values()):
        yield Text(
            f"{noun(results).capitalize()}s are significant at a false discovery rate of "
            f"{percent(fdr)}, which aims to keep the false share of each list below that, on "
            "average."
        )
    else:
        yield Text(
            f"No {noun(results)} is significant at a false discovery rate of {percent(fdr)}, in "
            "any test. That does not show that nothing changes."
        )
    yield Answers([(results.questions[name], tallies[name]) for name in main])
    if isinstance(results.settings, ProfileSettings) and tallies["profile"].total:
        yield from _selection(results, results.settings)
    empty = [name for name in main if not tallies[name].total]
    if missed := [*_what_could_be_seen(results, empty)]:
        yield Notice("Why a question found nothing", missed)
        yield from _power_advice(results, empty)
    if others := [name for name in results.contrasts if name not in main]:
        yield Heading("Single comparisons")
        links = [{"question": name} for name in others]
        rows = [
            [results.questions[name].text, *(f"{count:,}" for count in tallies[name])]
            for name in others
        ]
        yield Table(["Question", f"{noun(results).capitalize()}s", "Up", "Down"], rows, 3, links)


def _patterns(results: Results, available: dict[str, Chart]) -> Iterator[Block]:
    totals = {name: count_significant(results, name).total for name in _main_questions(results)}
    mapped = main_question(results)
    if totals[mapped] < PLOTTED_GENES:  # so few genes show better in their own plots
        mapped = max(totals, key=totals.__getitem__)
    pictures = list(_pictures(results, available, "found"))
    if len(results.curves.grid) <= 2:  # the clusters of two means are "up" and "down"
        pictures = [picture for picture in pictures if picture.name != "clusters"]
    if totals[mapped] > 1:
        chart = available["heatmap"]
        top = partial(chart.describe, question=mapped, top=min(totals[mapped], HEATMAP_GENES))
        pictures.insert(
            "changes" in available, Picture(chart.name, chart.title, chart.caption, top)
        )
    return iter(pictures)


def _sets(results: Results, available: dict[str, Chart]) -> Iterator[Block]:
    yield from set_tables(results, _main_questions(results))
    yield from _pictures(results, available, "found")
    yield from cluster_sets(results)


def _reaches_floor(results: Results, question: str) -> bool:
    p_values = table_of(results, question)["P.Value"]
    return results.settings.method == "rmrnaseq" and (p_values == p_values.min()).sum() > 10


def _selection(results: Results, settings: ProfileSettings) -> Iterator[Block]:
    if settings.method == "masigpro":
        yield Text(
            "The published maSigPro test can exceed that rate several times over, and relies on "
            "the R² cut to remove false findings."
        )
    if settings.rsq:
        selected = int(results.tables["profiles"]["selected"].sum())
        yield Text(
            f"Of the significant {noun(results)}s, {selected:,} follow their curve closely enough "
            f"to be selected (R² above {settings.rsq:g}). The clusters and lists hold only these."
        )


def _what_could_be_seen(results: Results, empty: list[str]) -> Iterator[str]:
    word, assumed = noun(results), False
    for name in empty:
        reason = f"{results.questions[name].text} {p_value_pattern(results, name)}"
        if limit := detectable_change(results, name):
            reason += (
                f" A {COMPARISONS[limit.comparison]} had to be {size_in_words(results, limit)}."
            )
            assumed = True
        yield reason
    if assumed:
        yield (
            f"That is the size that would be found {POWER:.0%} of the time in a typical {word}, if "
            f"{changed_share(results):.0%} of {word}s had it."
        )
    if "profile" in empty:
        margin = float(np.nanmedian(results.curves.margin))
        size = f"{2**margin:.2g}-fold either way" if on_log_scale(results) else f"± {margin:.2g}"
        yield (
            f"A typical {word}'s curve is known to within {size} (95% interval). A change must be "
            f"several times that to stand out among so many {word}s."
        )


def _power_advice(results: Results, empty: list[str]) -> Iterator[Block]:
    limits = [limit for name in empty if (limit := detectable_change(results, name))]
    limits = [limit for limit in limits if not limit.comparison.startswith("slope")]
    if limits and results.design.repeated and are_reads(results) and directions().commands:
        largest = max(limits, key=lambda limit: limit.log2_change)
        smaller = largest._replace(log2_change=min(largest.log2_change / 2, 10))
        yield Text(
            f"To see how many subjects a change of {size_in_words(results, smaller)} would need, "
            "given this study's noise, run this in the result folder:"
        )
        yield Code(power_command(results, smaller.log2_change))


def _trust(results: Results, quality: SampleQuality) -> Iterator[Block]:
    yield Verdict(verdict(results))
    if quality.flags:
        yield Notice("Samples to check", quality.flags, warning=True)
        yield from _survival(results)
        yield Text(f"The flagged samples were kept. {directions().leave_out}")
        if directions().commands:
            names = flagged_samples(quality.table)
            yield Code(" ".join(f"--exclude={quoted(name)}" for name in names))
    if results.warnings:
        yield Notice("Notes from the analysis", results.warnings)
    yield Table((), [*_design_facts(results)])


def _survival(results: Results) -> Iterator[Block]:
    rows, links = [], []
    for name, found, without, both in results.diagnostics.get("without_flagged", _NONE).to_numpy():
        if found or without:
            counts = (f"{count:,}" for count in (found, without, both))
            rows.append(
                [results.questions[name].text, *counts, f"{both / found:.0%}" if found else ""]
            )
            links.append({"question": name})
    if rows:
        header = ["Each list, with and without them", "With", "Without", "In both", "Survives"]
        yield Table(header, rows, 4, links)


def _design_facts(results: Results) -> Iterator[tuple[str, str]]:
    design, samples = results.design, results.samples
    if design.groups:
        sizes = samples.groupby("group", observed=True)["subject"]
        sizes = sizes.nunique() if design.repeated else sizes.size()
        unit = "subject" if design.repeated else "sample"
        groups = [f"{name} ({counted(sizes.get(name, 0), unit)})" for name in design.groups]
        reference = f". The reference is {design.groups[0]}." if len(groups) > 1 else ""
        yield "Groups", in_words(groups, 100) + reference
    if not has_shared_visits(samples, design):
        first, *_, last = design.visits
        yield "Times", f"{len(design.visits):,} different times, from {first} to {last}"
    elif len(design.visits) > 1:
        yield "Visits, in order" if design.repeated else "Times", ", ".join(design.visits)
    if design.covariates:
        yield (
            "Adjusted for",
            in_words([f"{n} ({kind})" for n, kind in design.covariates.items()], 100),
        )
    yield "Model", f"{design.model}; {design.residual_df:,} residual degrees of freedom"
    if len(weights := down_weighted(results)):
        named = [f"{name} ({weight:.2f})" for name, weight in weights.items()]
        yield "Given less weight", f"{in_words(named, 30)}, for their noise. Other samples weigh 1."
    untested = results.fits["status"].drop(results.normalised.index).value_counts()
    if len(untested):
        yield "Not tested", "; ".join(f"{why}: {count:,}" for why, count in untested.items())


def _genes(results: Results, available: dict[str, Chart]) -> Iterator[Block]:
    symbols = gene_names(results)
    extracts: list[Heading | Table] = []
    columns = ["logFC", "AveExpr", "P.Value", "adj.P.Val"]
    for name in _main_questions(results):
        top = table_of(results, name).head(LISTED_GENES)
        marks = {row: f" † rests on {who}" for row, who in fragile_rows(results, name).items()}
        rows = [
            [
                symbols[row] + marks.get(row, ""),
                decimal(change),
                decimal(level),
                probability(p),
                probability(adjusted),
            ]
            for row, change, level, p, adjusted in top[columns].itertuples()
        ]
        found = count_significant(results, name).total
        header = [f"Top {noun(results)}s ({found:,} significant)", *columns]
        extracts += [Heading(results.questions[name].text), Table(header, rows, len(columns))]
    yield GeneTables(extracts)

    question = main_question(results)
    found = count_significant(results, question).total
    top_rows = table_of(results, question).index[: min(found or PLOTTED_GENES, PLOTTED_GENES)]
    chart, asked = available["genes"], results.questions[question].text
    yield Picture(
        "genes",
        chart.title + ", none of them significant" * (not found),
        f"For the question “{asked}” {chart.caption}",
        partial(chart.describe, genes=list(top_rows)),
        paper_only=True,
    )
    names = list(dict.fromkeys([*_main_questions(results), *results.contrasts]))
    caption = in_own_words(
        "Each point is a gene. A volcano plot sets evidence against the size of the change, and an "
        "MA plot sets the change against the gene's mean.",
        results,
    )
    if any(_reaches_floor(results, name) for name in names):
        caption += " A flat top is the smallest p-value that the bootstrap can give."
    if len(names) > MOST_PRINTED_QUESTIONS:
        caption += f" {directions().other_plots}"
    words = iter([("Volcano and MA plots", caption)])
    for name in names[:MOST_PRINTED_QUESTIONS]:
        describe = partial(effects, results, name)
        yield Picture(f"effects-{name}", *next(words, ("", "")), describe, paper_only=True)


def _paper(results: Results) -> Iterator[Block]:
    methods = methods_text(results)
    yield Heading("Methods")
    yield Text(methods, to_copy=True)
    yield Heading("References")
    yield Table((), [[reference] for reference in cited_in(methods)])
    yield Heading("Columns of the result tables")
    yield Table((), glossary(results))
    yield from repeating(results.provenance)


def repeating(provenance: dict[str, Any]) -> Iterator[Block]:
    yield Heading("To repeat this analysis")
    if directions().commands and (command := provenance.get("command")):
        yield Code(command)
    yield Text(directions().settings)
    facts = [(name, f"SHA-256 {sha}") for name, sha in provenance.get("inputs", {}).items()]
    if versions := provenance.get("versions"):
        facts.append(("Versions", ", ".join(f"{name} {v}" for name, v in versions.items())))
    if facts:
        yield Table((), facts)
