"""Figures, and the reports that a person reads. Only a PDF or a drawn figure loads matplotlib."""

from functools import partial
from pathlib import Path

from kairoseq.cache_folders import keep_font_cache
from kairoseq.progress import Progress
from kairoseq.results import Results

__all__ = ["write_html", "write_pdf", "write_reports"]

keep_font_cache()


def write_html(results: Results, path: Path, progress: Progress | None = None) -> None:
    from kairoseq.report import html_writer
    from kairoseq.report.content import compose
    from kairoseq.report.page_data import study_data

    with (progress or Progress()).stage("Writing the HTML report"):
        html_writer.write(compose(results), partial(study_data, results), path)


def write_pdf(results: Results, path: Path, progress: Progress | None = None) -> None:
    from kairoseq.report import pdf_writer
    from kairoseq.report.content import compose

    pdf_writer.write(compose(results), path, progress or Progress())


def write_reports(results: Results, folder: Path, progress: Progress | None = None) -> list[Path]:
    """Write the reports that the settings ask for."""
    paths = []
    for kind, write in (("html", write_html), ("pdf", write_pdf)):
        if results.settings.report in (kind, "both"):
            paths.append(folder / f"report.{kind}")
            write(results, paths[-1], progress)
    return paths
