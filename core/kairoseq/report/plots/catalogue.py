"""The figures that apply to an analysis, with the words that go with them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from inspect import signature
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from kairoseq.errors import InputError, suggestion
from kairoseq.report.lookup import gene_names, in_own_words
from kairoseq.report.marks import Cast, Plot, Points
from kairoseq.report.schedule import cast_of
from kairoseq.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Section = Literal["found", "trust"]
Describe = TypeVar("Describe", bound=Callable[..., Plot])
# Figures come in the order of these modules, then of the others' names, and within a module as
# they are written.
_FIRST = ("effects", "patterns", "trajectories", "clusters", "samples", "model")


@dataclass(frozen=True)
class Chart:
    section: Section
    title: str
    caption: str
    in_report: bool
    function: Callable[..., Plot] = field(repr=False)
    results: Results = field(repr=False)

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def options(self) -> list[str]:
        return list(signature(self.function).parameters)[1:]

    @property
    def per_question(self) -> bool:
        return "question" in self.options

    def describe(self, **options: Any) -> Plot:
        given = {name: value for name, value in options.items() if value is not None}
        if unknown := [name for name in given if name not in self.options]:
            takes = f"only {', '.join(self.options)}" if self.options else "no options"
            raise InputError(f"The plot '{self.name}' has no '{unknown[0]}'. It takes {takes}.")
        return with_cast(self.function(self.results, **given), self.results)

    def draw(
        self,
        question: str | None = None,
        *,
        figure: "Figure | None" = None,
        dark: bool = False,
        **options: Any,
    ) -> "Figure":
        from kairoseq.report.figures import draw

        plot = self.describe(question=question if self.per_question else None, **options)
        return draw(plot, figure=figure, dark=dark)


def with_cast(plot: Plot, results: Results) -> Plot:
    points = [mark for panel in plot.panels for mark in panel.marks if isinstance(mark, Points)]
    if plot.cast == Cast() and any(mark.samples is not None for mark in points):
        plot = replace(plot, cast=cast_of(results.samples, results.design))
    if not plot.cast.genes and any(mark.genes is not None for mark in points):
        names = gene_names(results)[results.normalised.index].to_dict()
        plot = replace(plot, cast=replace(plot.cast, genes=names))
    return plot


_makers: dict[Callable[..., Plot], Callable[[Results], Chart | None]] = {}


def figure(
    title: str | Callable[[Results], str],
    caption: str | Callable[[Results], str],
    *,
    section: Section = "found",
    when: Callable[[Results], object] = lambda _: True,
    in_report: bool = True,
) -> Callable[[Describe], Describe]:
    """Offer a figure, under its function's name, for every analysis of which `when` holds.

    In a fixed title or caption, "gene" becomes whatever the rows are.
    """

    def register(function: Describe) -> Describe:
        def make(results: Results) -> Chart | None:
            if not when(results):
                return None
            heading, words = (
                text(results) if callable(text) else in_own_words(text, results)
                for text in (title, caption)
            )
            return Chart(section, heading, words, in_report, function, results)

        _makers[function] = make
        return function

    return register


@cache
def _in_order() -> list[Callable[..., Plot]]:
    package = import_module(__package__)
    names = dict.fromkeys([*_FIRST, *sorted(each.name for each in iter_modules(package.__path__))])
    modules = [import_module(f"{__package__}.{name}").__name__ for name in names]
    return [function for module in modules for function in _makers if function.__module__ == module]


def charts(results: Results) -> dict[str, Chart]:
    """By name, in the order of the report."""
    made = [chart for function in _in_order() if (chart := _makers[function](results))]
    return {chart.name: chart for chart in sorted(made, key=lambda chart: chart.section)}


def chart_named(results: Results, name: str) -> Chart:
    for function in _in_order():
        if function.__name__ == name and (chart := _makers[function](results)):
            return chart
    raise InputError(f"This analysis has no plot '{name}'. {suggestion(name, charts(results))}")


def describe(results: Results, name: str, **options: Any) -> Plot:
    return chart_named(results, name).describe(**options)
