"""The commands, their flags and their help. The work is imported only once it is asked for."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Parameter

import kairoseq
from kairoseq.cli.flags import FILES, options_of
from kairoseq.cli.memory import load_blas_while_there_is_room
from kairoseq.cli.terminal import show, tell
from kairoseq.errors import InputError
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.command import Analysis
from kairoseq.settings.planning import PowerSettings, SimulationSettings
from kairoseq.version import __version__

app = App(
    name="kairoseq",
    help="Differential expression for RNA-seq time courses with repeated measures. "
    "Start with: kairoseq demo",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative_iterable=(), json_list=False, json_dict=False),
)


def _file(help: str, **more: Any) -> Parameter:
    return Parameter(help=help, group=FILES, **more)


Counts = Annotated[Path, _file("One count matrix, or a file for each sample, or their folder.")]
Sheet = Annotated[Path | None, _file("The sample sheet: a row for each sample.")]
Config = Annotated[Path | None, _file("A saved analysis.toml to repeat. Other flags override it.")]
Out = Annotated[Path, _file("The folder to write: new, empty, or an earlier result.")]
Quiet = Annotated[bool, _file("Show no progress.", negative=(), show_default=False)]
Staged = Annotated[
    bool,
    _file(
        "For workflow managers: the inputs are links, so record the files that they lead to.",
        negative=(),
        show_default=False,
    ),
]


def dispatch(arguments: Sequence[str]) -> None:
    try:
        command, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        raise InputError(f"{error} For the options, add --help.") from None
    if command.__module__ == __name__:  # not --help or --version
        load_blas_while_there_is_room()
    command(*bound.args, **bound.kwargs)


@app.command(sort_key=0)
@options_of(RunSettings, only=("method", "seed", "threads", "report", "xlsx"))
def demo(*, out: Out = Path("demo-results"), quiet: Quiet = False, **options: Any) -> None:
    """Simulate a study, analyse it and write the report."""
    from kairoseq.cli.planning import run_demo

    run_demo(out, quiet, options)


@app.command(sort_key=1)
@options_of(RunSettings, ProfileSettings)
def check(
    *counts: Counts,
    samples: Sheet = None,
    out: Annotated[
        Path | None, _file("Check that a result could be written to this folder.")
    ] = None,
    config: Config = None,
    **options: Any,
) -> None:
    """Show what was read, the design and the tests, without fitting."""
    show(str(kairoseq.check(counts, samples, config=config, out=out, **options)))


@app.command(sort_key=2)
@options_of(RunSettings)
def run(
    *counts: Counts,
    samples: Sheet = None,
    out: Out,
    config: Config = None,
    quiet: Quiet = False,
    staged: Staged = False,
    **options: Any,
) -> None:
    """Test each gene for group, time and their interaction."""
    from kairoseq.cli.analyses import analyse_study

    analyse_study("run", counts, out, quiet, staged, samples=samples, config=config, **options)


@app.command(sort_key=3)
@options_of(ProfileSettings)
def profiles(
    *counts: Counts,
    samples: Sheet = None,
    out: Out,
    config: Config = None,
    quiet: Quiet = False,
    staged: Staged = False,
    **options: Any,
) -> None:
    """Find which genes follow which shape over time, and cluster them."""
    from kairoseq.cli.analyses import analyse_study

    analyse_study("profiles", counts, out, quiet, staged, samples=samples, config=config, **options)


@app.command(sort_key=4)
def plot(
    results: Annotated[Path, _file("A result folder.")],
    /,
    *names: Annotated[
        str, _file("Genes or gene sets to draw, or to label in a volcano or MA plot.")
    ],
    figure: Annotated[
        str | None, Parameter(help="volcano, ma, heatmap, pca or any other. Default: genes.")
    ] = None,
    question: Annotated[
        str | None, Parameter(help="A test or contrast, as named in summary.tsv.")
    ] = None,
    out: Annotated[
        Path | None, _file("The .png, .svg or .pdf to write. Default: a new PNG.")
    ] = None,
    size: Annotated[str | None, Parameter(help="Such as 85x60mm or 3.5x2.5in.")] = None,
    dpi: Annotated[float, Parameter(help="Of a PNG, and of dense clouds of points.")] = 300,
    fdr: Annotated[float | None, Parameter(help="Colour the genes that pass this FDR.")] = None,
    min_lfc: Annotated[float | None, Parameter(help="And that reach this |logFC|.")] = None,
    top: Annotated[int | None, Parameter(help="Rows of a heat map without names.")] = None,
    by_sample: Annotated[
        bool | None, Parameter(help="A heat map's columns are samples, and not means.")
    ] = None,
    colour_by: Annotated[str | None, Parameter(help="A column of the sheet, for pca.")] = None,
    part: Annotated[str | None, Parameter(help="One part of a split analysis.")] = None,
    dark: Annotated[bool, Parameter(help="Light ink on a dark ground.", negative=())] = False,
) -> None:
    """Draw genes or any figure of the report, from a result folder."""
    from kairoseq.cli import plotting

    plotting.plot(
        results,
        names,
        figure=figure,
        question=question,
        part=part,
        out=out,
        size=size,
        dpi=dpi,
        dark=dark,
        fdr=fdr,
        min_lfc=min_lfc,
        top=top,
        by_sample=by_sample,
        colour_by=colour_by,
    )


@app.command(sort_key=5)
@options_of(SimulationSettings)
def simulate(*, out: Out, **options: Any) -> None:
    """Write a simulated study: counts, sample sheet and the truth."""
    from kairoseq.cli.planning import write_simulation

    write_simulation(out, options)


@app.command(sort_key=6)
@options_of(PowerSettings)
def power(
    *,
    pilot: Annotated[
        Path | None, _file("A pilot's result folder. Default: typical values.")
    ] = None,
    out: Annotated[Path | None, _file("A folder for the table and the plot.")] = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Estimate how many subjects a study needs."""
    from kairoseq.cli.planning import plan_study

    plan_study(pilot, out, quiet, options)


@app.command(sort_key=7)
def gui(
    path: Annotated[Path | None, _file("A result folder or analysis.toml to open.")] = None, /
) -> None:
    """Open the desktop app."""
    if find_spec("PySide6") is None:
        raise InputError('The desktop app needs Qt. In the source folder: pip install ".[gui]"')
    from kairoseq_gui.app import main

    raise SystemExit(main([str(path)] if path else []))


workflow = App(name="workflow", help="Prepare the tasks of a workflow manager.", sort_key=8)
app.command(workflow)


@workflow.command
def files(samples: Annotated[Path, _file("The sample sheet.")], /) -> None:
    """List the count files that a sample sheet names."""
    from kairoseq.api.tasks import files_named_in

    show("\n".join(map(str, files_named_in(samples))))


@workflow.command
@options_of(RunSettings, ProfileSettings)
def split(
    analysis: Analysis,
    /,
    *counts: Counts,
    samples: Sheet = None,
    out: Annotated[Path, _file("A new folder, for parts.json and the sums.")],
    config: Config = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """List the parts of --split-by, each with its options. Single cells are added up."""
    from kairoseq.api.tasks import split_into_tasks

    notes = split_into_tasks(analysis, counts, samples=samples, config=config, out=out, **options)
    for note in notes:
        tell(f"Note: {note}")
