"""Figures, and the reports that a person reads. Only a PDF or a drawn figure loads matplotlib."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from kairoseq.cache_folders import keep_font_cache
from kairoseq.parts import PartResults
from kairoseq.progress import Progress
from kairoseq.results import Results

if TYPE_CHECKING:
    from kairoseq.report.document import Document

__all__ = ["write_html", "write_pdf", "write_reports"]

keep_font_cache()


_writing = Lock()


@contextmanager
def _on_one_thread() -> Iterator[None]:
    """A threaded BLAS rounds as its threads fall. The limit is the whole process's: take turns."""
    from threadpoolctl import threadpool_limits

    with _writing, threadpool_limits(1, user_api="blas"):
        yield


@_on_one_thread()
def write_html(
    results: Results | PartResults, path: Path, progress: Progress | None = None
) -> None:
    from kairoseq.report import html_writer, page_data

    with (progress or Progress()).stage("Writing the HTML report", 2) as stage:
        document = _document(results)
        stage.advance()
        if isinstance(results, PartResults):
            html_writer.write(document, partial(page_data.parts_data, results), path)
        else:
            html_writer.write(document, partial(page_data.study_data, results), path)


@_on_one_thread()
def write_pdf(results: Results | PartResults, path: Path, progress: Progress | None = None) -> None:
    from kairoseq.report import pdf_writer

    pdf_writer.write(_document(results), path, progress or Progress())


def write_reports(
    results: Results | PartResults, folder: Path, progress: Progress | None = None
) -> list[Path]:
    """Write the reports that the settings ask for."""
    paths = []
    for kind, write in (("html", write_html), ("pdf", write_pdf)):
        if results.settings.report in (kind, "both"):
            paths.append(folder / f"report.{kind}")
            write(results, paths[-1], progress)
    return paths


def _document(results: Results | PartResults) -> "Document":
    if isinstance(results, PartResults):
        from kairoseq.report.parts_content import compose_parts

        return compose_parts(results)
    from kairoseq.report.content import compose

    return compose(results)
