"""The samples themselves: when they were taken, their depth, and how they resemble each other."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from kairoseq.arrays import Floats
from kairoseq.errors import InputError, suggestion
from kairoseq.questions import DesignSummary
from kairoseq.report.lookup import expression, in_own_words, sheet_columns
from kairoseq.report.marks import (
    PAGE_WIDTH,
    Axis,
    Callouts,
    Guide,
    Key,
    Labels,
    Line,
    Mark,
    Panel,
    Plot,
    Points,
    Shape,
    keys_of,
    nothing,
    padded,
)
from kairoseq.report.palette import SERIES, series, shade
from kairoseq.report.plots.catalogue import figure
from kairoseq.report.plots.timeline import SampleLine
from kairoseq.report.quality import assess_samples
from kairoseq.report.schedule import cast_of, has_shared_visits, sample_colours
from kairoseq.results import Results
from kairoseq.stats.components import PCA_GENES, principal_scores
from kairoseq.steps.sample_checks import OUTLYING, can_assess
from kairoseq.words import natural_key

ROWS_A_PANEL, MOST_NAMED_ROWS, MOST_KEYS = 14, 40, 24
_VISIT_SHAPES: tuple[Shape, ...] = ("circle", "triangle", "square", "diamond", "wedge", "plus")


@figure(
    lambda results: "Samples by subject and time" if results.design.repeated else "Samples by time",
    "Each dot is a sample; a number counts the samples that share a place.",
    section="trust",
)
def sampling(results: Results) -> Plot:
    return study_grid(results.samples, results.design)


def study_grid(samples: pd.DataFrame, design: DesignSummary) -> Plot:
    """A row for each subject, or for each group where no subject repeats."""
    colours = sample_colours(samples, design)
    scheduled = has_shared_visits(samples, design)
    time = samples["time"].to_numpy(dtype=float)
    cells = pd.DataFrame(
        {
            "name": samples["subject" if design.repeated else "group"].astype(str).to_numpy(),
            "group": pd.Index(list(colours)).get_indexer(samples["group"]),
            "x": np.searchsorted(design.visit_times, time) if scheduled else time,
            "sample": samples.index.astype(str),
        }
    )
    by_place = cells.groupby(["group", "name", "x"], sort=False)["sample"]
    cells = by_place.agg(count="size", tip=", ".join).reset_index()
    cells = cells.sort_values("group", kind="stable")
    cells["row"], names = pd.factorize(cells["name"])
    # Arms that a subject has at one time stand one above the other.
    arms = cells.groupby(["row", "x"])["group"]
    most_arms = arms.size().max()
    turn = arms.cumcount() - (arms.transform("size") - 1) / 2
    cells["y"] = cells["row"] + turn / (most_arms + 0.5)
    cells["colour"] = np.array(list(colours.values()))[cells["group"]]

    most_columns = 4 if len(design.visits) <= 4 else 2 if len(design.visits) <= 12 else 1
    columns = min(ceil(len(names) / ROWS_A_PANEL), most_columns if scheduled else 2)
    rows = ceil(len(names) / columns)
    row_height = 0.15 * (1 + 0.6 * (most_arms - 1)) if design.repeated else 0.3
    height = min(max(rows * row_height, 0.45), 6.5)
    size = float(np.clip(0.6 * 72 * height / rows / most_arms, 1.5, 6))
    missed = _missed_visits(cells) if design.repeated and scheduled else cells[:0]
    limits = (-0.5, len(design.visits) - 0.5) if scheduled else padded(time)
    x_axis = Axis(design.time_label, limits=limits, names=design.visits if scheduled else ())
    panels = []
    for first in range(0, len(names), rows):
        shown = names[first : first + rows].tolist()
        part, gaps = (t[t["row"].between(first, first + rows - 1)] for t in (cells, missed))
        single, shared = part[part["count"] == 1], part[part["count"] > 1]
        levels = np.repeat(np.arange(len(shown)), 3)
        counts = shared["count"].astype(str).tolist()
        marks: list[Mark] = [
            Line(np.tile([*limits, np.nan], len(shown)), levels, "faint", width=0.6),
            *(
                Points(
                    own["x"],
                    own["y"] - first,
                    own["colour"].tolist(),
                    size=diameter,
                    opacity=1,
                    tips=own["tip"].tolist(),
                )
                for own, diameter in ((single, size), (shared, 1.9 * size))
            ),
            Points(gaps["x"], gaps["row"] - first, "muted", size=0.8 * size, shape="cross"),
        ]
        if size > 4:
            marks.append(Labels(shared["x"], shared["y"] - first, counts, "centre", "paper"))
        named = shown if rows <= MOST_NAMED_ROWS else ()
        y_axis = Axis(limits=(rows - 0.4, -0.6), names=named, numbers="none")
        panels.append(Panel(marks, x_axis, y_axis))
    keys = keys_of(colours) + [Key("Missed visit", "muted", "cross")] * bool(len(missed))
    narrow = columns == 1 and len(design.visits) <= 6
    return Plot(panels, keys, columns=columns, height=height, width=4.6 if narrow else PAGE_WIDTH)


def _missed_visits(cells: pd.DataFrame) -> pd.DataFrame:
    """The visits that others in a subject's groups have, and it has not."""
    schedules = cells[["group", "x"]].drop_duplicates()
    due = cells[["row", "group"]].drop_duplicates().merge(schedules)[["row", "x"]]
    due = due.drop_duplicates().merge(cells[["row", "x", "count"]], how="left")
    return due[due["count"].isna()]


@figure(
    "Library sizes",
    "The smallest library is named. A normalisation factor far from 1 means that a few genes take "
    "an unusual share of a sample's reads.",
    section="trust",
    when=lambda results: results.samples["library_size"].notna().any(),
)
def library_sizes(results: Results) -> Plot:
    samples = results.samples
    line = SampleLine(samples, results.design)
    millions = samples["library_size"].to_numpy(dtype=float) / 1e6
    factors = samples["effective_size"].to_numpy(dtype=float) / millions
    factors /= np.exp(np.log(factors).mean())
    least = millions.argsort()[:1]
    name = Callouts(line.x[least], millions[least], samples.index[least].tolist())
    depth = Axis("Reads (millions)", limits=(0, 1.15 * millions.max()))
    scaling = Axis("Normalisation factor", limits=padded(np.r_[factors, 0.9, 1.1]))
    panels = [
        Panel([*line.samples(millions, 4), name], line.axis, depth),
        Panel(line.samples(factors, 4), line.axis, scaling),
    ]
    return Plot(panels, line.keys)


def _pca_caption(results: Results) -> str:
    return in_own_words(
        f"From the most variable genes (at most {PCA_GENES:,}), with the share of their variance "
        "that each component holds." + " Lines follow each subject." * results.design.repeated,
        results,
    )


@figure("Principal components", _pca_caption, section="trust")
def pca(results: Results, colour_by: str | None = None) -> Plot:
    """The first two components, against each other and against time."""
    samples = sheet_columns(results).assign(time=results.samples["time"])
    return principal_components(expression(results), samples, results.design, colour_by)


def principal_components(
    values: Floats, samples: pd.DataFrame, design: DesignSummary, colour_by: str | None = None
) -> Plot:
    """Of values on a log scale, genes × samples. Any column of `samples` can colour them."""
    if len(samples) < 3 or len(values) < 2:
        return nothing("There is too little here for two principal components.")
    scores, shares = principal_scores(values, 2)
    visit = np.searchsorted(design.visit_times, samples["time"].to_numpy())
    scores *= np.where((visit - visit.mean()) @ scores < 0, -1, 1)  # time runs right and up
    x_axis, y_axis = (Axis(f"PC{n} ({share:.0%})") for n, share in enumerate(shares, start=1))

    line = SampleLine(samples, design)
    colours, keys = colouring(samples, design, colour_by)
    path_colour = None if colour_by in (None, "group") else "neutral"
    looks, visit_keys = visit_looks(design)
    x, y = scores.T
    dots = [
        Points(x[at], y[at], [colours[n] for n in at], shape=shape, size=size, samples=at)
        for number, (shape, size) in enumerate(looks)
        if len(at := np.flatnonzero(visit == number))
    ]
    panels = [Panel([*line.paths(x, y, path_colour), *dots], x_axis, y_axis, weight=2)]
    for score, axis in ((x, x_axis), (y, y_axis)):
        dot = Points(line.x, score, colours, size=3, samples=np.arange(len(score)))
        panels.append(Panel([*line.paths(line.x, score, path_colour), dot], line.axis, axis))
    return Plot(panels, [*keys, *visit_keys], height=2.6, cast=cast_of(samples, design))


def pca_colourings(results: Results) -> dict[str, tuple[list[str], Sequence[Key]]]:
    """The samples' colours and the key, for the group and every other column that varies."""
    samples, design = sheet_columns(results).assign(time=results.samples["time"]), results.design
    others = samples.drop(columns=["group", "time", *["subject"] * (not design.repeated)])
    columns = ["group", *(name for name, values in others.items() if values.nunique() > 1)]
    by_column = {column: colouring(samples, design, column) for column in columns}
    shapes = visit_looks(design)[1]
    return {name: (colours, [*keys, *shapes]) for name, (colours, keys) in by_column.items()}


def visit_looks(design: DesignSummary) -> tuple[list[tuple[Shape, float]], list[Key]]:
    """A few visits differ in shape, and many in size."""
    visits = design.visits
    if len(visits) <= len(_VISIT_SHAPES):
        shapes = _VISIT_SHAPES[: len(visits)]
        keys = [Key(name, "muted", shape) for name, shape in zip(visits, shapes, strict=True)]
        return [(shape, 5.5) for shape in shapes], keys if len(visits) > 1 else []
    ends = {f"First time ({visits[0]})": 3, f"Last time ({visits[-1]})": 9}
    keys = [Key(name, "muted", size=size) for name, size in ends.items()]
    return [("circle", size) for size in np.linspace(3, 9, len(visits)).tolist()], keys


def colouring(
    samples: pd.DataFrame, design: DesignSummary, column: str | None
) -> tuple[list[str], Sequence[Key]]:
    """Each sample's colour by a column, and the key to them."""
    if column in (None, "group"):
        colours = sample_colours(samples, design)
        return [colours[group] for group in samples["group"]], keys_of(colours)
    if column not in samples:
        raise InputError(f"The samples have no column '{column}'. {suggestion(column, samples)}")
    values = samples[column]
    if column == "visit" and len(design.visits) > SERIES:
        values = samples["time"]
    numbers = values if is_numeric_dtype(values) else pd.to_numeric(values, errors="coerce")
    is_measured = column not in ("visit", "subject") or values is not samples[column]
    known = values.notna() & (values.astype(str) != "")
    unknown = [Key("Not given", "neutral")] * (not known.all())
    if is_measured and numbers[known].notna().all() and numbers.nunique() > 6:
        low, high = numbers.min(), numbers.max()
        shares = (numbers - low) / (high - low)
        stops = np.array([0, 2, 5, 7]) / 7
        keys = [Key(f"{low + stop * (high - low):.3g}", shade(stop)) for stop in stops]
        return ["neutral" if np.isnan(share) else shade(share) for share in shares], keys + unknown
    labels = values.astype(str)
    levels = design.visits if column == "visit" else sorted(set(labels[known]), key=natural_key)
    colours = {level: series(number) for number, level in enumerate(levels)}
    keys = keys_of(colours) if len(levels) <= MOST_KEYS else []
    return [colours.get(label, "neutral") for label in labels], keys + unknown


def _fit_caption(results: Results) -> str:
    return in_own_words(
        "A sample's peers are the others of its group and time, or the nearest in time. A typical "
        f"sample lies at distance 1 from them; beyond {OUTLYING:g} it is flagged."
        + " In the genes that tell subjects apart, a sample well above the diagonal resembles "
        "another subject more than its own." * results.design.repeated,
        results,
    )


@figure(
    lambda results: f"Outlying {'and mixed-up ' * results.design.repeated}samples",
    _fit_caption,
    section="trust",
    when=can_assess,
)
def sample_fit(results: Results) -> Plot:
    """How far each sample lies from comparable ones, and whether it resembles its own subject."""
    quality = assess_samples(results)
    table = quality.table
    if table.empty:
        return nothing("The study is too small to judge single samples.")

    def flagged(x: Floats, y: Floats, column: str) -> list[Mark]:
        chosen = np.flatnonzero(table[column])
        worst = chosen[np.argsort(-y[chosen])]
        rings = Points(x[worst], y[worst], "up", size=8, shape="ring", opacity=1)
        return [rings, Callouts(x[worst], y[worst], table.index[worst].tolist(), 4)]

    line, distance = SampleLine(results.samples, results.design), table["distance"].to_numpy()
    marks = [Guide(y=OUTLYING), *line.samples(distance, 4), *flagged(line.x, distance, "outlying")]
    reach = (0, 1.25 * max(distance.max(), OUTLYING))
    panels = [Panel(marks, line.axis, Axis("Distance from its peers", limits=reach))]
    if "own" in table:
        own, other = table["own"].to_numpy(), table["other"].to_numpy()
        limits = padded(np.r_[own, other, 0, 1])
        colours = [line.colours[group] for group in line.group]
        dots = Points(own, other, colours, size=4, samples=np.arange(len(own)))
        x_axis = Axis("Correlation with its own subject", limits=limits)
        y_axis = Axis("With the nearest other subject", limits=limits)
        panels.append(Panel([Guide(), dots, *flagged(own, other, "mismatched")], x_axis, y_axis))
    keys = line.keys + [Key("Flagged", "up", "ring", 8)] * bool(quality.flagged)
    return Plot(panels, keys, height=2)
