"""The work behind `demo`, `simulate` and `power`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

from kairoseq import api
from kairoseq.api.planning import study_files
from kairoseq.api.saving import fill_folder
from kairoseq.cli.findings import aligned, present
from kairoseq.cli.terminal import progress_display, show
from kairoseq.progress import Progress
from kairoseq.report.power_advice import advice
from kairoseq.settings import RunSettings
from kairoseq.settings.command import command_line
from kairoseq.settings.planning import PowerSettings, SimulationSettings
from kairoseq.settings.validation import validated
from kairoseq.storage.destination import replacing_folder
from kairoseq.storage.manifest import write_manifest
from kairoseq.storage.tsv import write_tsv


def run_demo(out: Path, quiet: bool, options: dict[str, Any]) -> None:
    study = api.simulate()
    settings = validated(RunSettings, study.options | options)
    with replacing_folder(out) as new, progress_display(quiet) as callback:
        written, stages = api.save_study(study, new / "inputs"), Progress(callback)
        dataset = api.read(written.counts, written.samples, settings, stages)
        result = api.analyse(dataset, settings, stages, inputs=study_files(out / "inputs"))
        fill_folder(result, new, out, stages)
    present(result, out)
    show(f"\nThe simulated study is in {out / 'inputs'}. To analyse it yourself:")
    show(f"  {result.provenance['command']}")


def write_simulation(out: Path, options: dict[str, Any]) -> None:
    settings = validated(SimulationSettings, options)
    with replacing_folder(out) as new:
        study = api.simulate(**options)
        api.save_study(study, new)
        write_manifest(new, {"analysis": "simulate", "settings": settings.model_dump(mode="json")})
    genes, samples = study.counts.shape
    show(f"Wrote {genes:,} genes in {samples:,} samples to {out}. To analyse them:")
    show(f"  {command_line(RunSettings(**study.options), study_files(out))}")


def plan_study(pilot: Path | None, out: Path | None, quiet: bool, options: dict[str, Any]) -> None:
    settings = validated(PowerSettings, options)
    destination = replacing_folder(out, [pilot] if pilot else []) if out else nullcontext()
    with destination as new, progress_display(quiet) as callback:
        table = api.power(pilot, progress=callback, **options)
        if new:
            from kairoseq.report.figures import save_plot
            from kairoseq.report.plots.planning import power

            write_tsv(table, new / "power.tsv")
            save_plot(power(table, settings.fdr), new / "power.png")
            write_manifest(new, {"analysis": "power", "settings": settings.model_dump(mode="json")})
    rows = [
        (
            str(row.test),
            str(row.subjects),
            f"{row.power:.0%} ± {row.power_se:.1%}",
            f"{row.fdr:.1%} ± {row.fdr_se:.1%}",
            *([f"{row.power_unadjusted:.0%}"] if settings.randomised else []),
        )
        for _, of_test in table.groupby("test", sort=False)
        for row in of_test.itertuples()
    ]
    header: tuple[str, ...] = ("test", "subjects a group", "power", "achieved FDR")
    header += ("power without the adjustment",) * settings.randomised
    show(aligned([header, *rows], "<".ljust(len(header), ">")))
    show("\nPower is the share of changed genes that are found; ± is the simulation's error.")
    show(f"Table and plot: {out}" if out else "For the table and a plot, add --out=FOLDER.")
    show(f"\n{advice(table)}")
