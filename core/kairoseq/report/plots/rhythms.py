"""When the rhythmic genes peak, and how strongly."""

import numpy as np

from kairoseq.report.lookup import gene_names, noun
from kairoseq.report.marks import PAGE_WIDTH, Axis, Callouts, Link, Panel, Plot, Points, nothing
from kairoseq.report.plots.catalogue import figure
from kairoseq.report.schedule import sample_colours
from kairoseq.results import Results
from kairoseq.settings import RunSettings

MOST_PANELS, MOST_POINTS = 12, 1500


@figure(
    "Peak times and amplitudes",
    "Each dot is a gene with a significant rhythm. The amplitude is half the swing from trough to "
    "peak.",
    when=lambda results: "rhythms" in results.tables,
)
def rhythms(results: Results) -> Plot:
    assert isinstance(results.settings, RunSettings) and results.settings.period
    period, table, names = results.settings.period, results.tables["rhythms"], gene_names(results)
    tests = {
        question.group or "": question.name
        for question in results.questions.values()
        if question.kind == "time" and (question.group or len(results.design.groups) < 2)
    }
    groups, colours = (
        results.design.groups or ("",),
        sample_colours(results.samples, results.design),
    )
    found = {}
    for number, group in enumerate(groups[:MOST_PANELS]):
        test = tests.get(group) or tests[""]
        own = table.iloc[number :: len(groups)]
        own = own[own.index.isin(results.significant_rows(test))]
        found[group, test] = own.sort_values("amplitude", ascending=False)
    highest = max((own["amplitude"].max() for own in found.values() if len(own)), default=0)
    if not highest:
        return nothing(f"No {noun(results)} has a significant rhythm.")
    ticks = {float(time): f"{time:g}" for time in np.linspace(0, period, 5)}
    panels = []
    for (group, test), own in found.items():
        shown = own[:MOST_POINTS]
        x, y, rows = shown["peak"].to_numpy(), shown["amplitude"].to_numpy(), shown.index.to_numpy()
        cut = f"; the {MOST_POINTS:,} strongest are shown" * (len(own) > MOST_POINTS)
        panels.append(
            Panel(
                [
                    Points(x, y, colours[group], size=2.5, genes=rows),
                    Callouts(x[:12], y[:12], names[rows[:12]].tolist(), most=4),
                ],
                Axis(f"{results.design.time_label} of the peak", limits=(0, period), ticks=ticks),
                Axis("Amplitude (log2)", limits=(0, 1.2 * highest)),
                title=group,
                note=f"{len(own):,} rhythmic{cut}",
                link=Link(results.questions[test].text, question=test),
            )
        )
    return Plot(panels, width=PAGE_WIDTH if len(panels) > 1 else 4.6)
