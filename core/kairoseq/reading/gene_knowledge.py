"""What other files say about a study's genes: their names, and the sets that they are in."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import median

import pandas as pd

from kairoseq.dataset import Dataset
from kairoseq.errors import InputError
from kairoseq.reading.annotation import annotate, is_annotation, read_annotation
from kairoseq.reading.text import InputFile
from kairoseq.settings.genes import GeneSettings

_FEW_FILES = 30


def set_aside_annotation(
    paths: list[Path], settings: GeneSettings
) -> tuple[list[Path], Path | None]:
    """The files that may hold counts, and an annotation that came among them."""
    named = {path.resolve() for path in (settings.annotation, *settings.gene_sets) if path}
    paths = [path for path in paths if path.resolve() not in named] or paths
    files = [InputFile(path, "counts") for path in _unusual(paths)]
    if len(paths) == 1:  # a workbook is too slow to open twice for the sake of a message
        files = [file for file in files if not file.magic.startswith(b"PK")]
    found = [file.path for file in files if is_annotation(file)]
    if found and len(found) == len(paths):
        raise InputError(
            f"{found[0].name} is an annotation of genes, and holds no counts. Give it with "
            "--annotation, and the counts beside it.",
            source="counts",
        )
    return [path for path in paths if path not in found], next(iter(found), None)


def _unusual(paths: list[Path]) -> list[Path]:
    """Among many samples' files, only one of another size is worth opening twice."""
    sizes = {path: path.stat().st_size for path in paths if os.path.isfile(path)}  # noqa: PTH113
    if len(sizes) <= _FEW_FILES:
        return list(sizes)
    usual = median(sizes.values())
    return [path for path, size in sizes.items() if abs(size - usual) > 0.1 * usual]


def with_gene_knowledge(
    dataset: Dataset, settings: GeneSettings, among_counts: Path | None = None
) -> Dataset:
    genes, notes, aliases = dataset.genes, list(dataset.notes), []
    files = [InputFile(path, "settings") for path in dict.fromkeys(settings.gene_sets)]
    checksums = dict(dataset.checksums)
    if path := settings.annotation or among_counts:
        file = InputFile(path, "settings")
        table, checksum = _annotation(path, path.stat().st_mtime_ns, path.stat().st_size)
        try:
            annotated = annotate(genes, table, file)
        except InputError as error:
            if settings.annotation:
                raise
            notes.append(f"Left out an annotation that came among the counts: {error}")
        else:
            genes, aliases, checksums = annotated.genes, annotated.aliases, checksums | checksum
            notes.append(annotated.note)
    sets = None
    if files:
        from kairoseq.reading.gene_sets import GeneIndex, read_gene_sets  # loads scipy.sparse

        sets, matched = read_gene_sets(files, GeneIndex(genes, aliases))
        notes += matched
        checksums |= {name: digest for file in files for name, digest in file.checksum().items()}
    return replace(dataset, genes=genes, gene_sets=sets, notes=tuple(notes), checksums=checksums)


@lru_cache(maxsize=1)
def _annotation(path: Path, *_version: int) -> tuple[pd.DataFrame, dict[str, str]]:
    """Kept, since the desktop app checks the study again after every edit."""
    file = InputFile(path, "settings")
    return read_annotation(file), file.checksum()
