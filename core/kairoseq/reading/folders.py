"""Find the count files in a folder, and name each file's sample."""

import re
from collections import Counter
from pathlib import Path

from kairoseq.errors import InputError
from kairoseq.reading.limits import check_size
from kairoseq.reading.names import stems
from kairoseq.reading.text import InputFile

_TRANSCRIPT_FILES = r"quant\.sf|abundance\.tsv|.*\.isoforms\.results"
_GENE_FILES = r"quant\.genes\.sf|.*\.genes\.results"
_STAR_FILES = r".*ReadsPerGene\.out\.tab"
_BY_PRODUCTS = re.compile(
    r"(^[.~].*|.*\.(summary|log|json|html|pdf|png|md|toml|h5|bai|gtf)(\.gz)?)",
    re.IGNORECASE,
)
_READS = re.compile(r".*\.(fastq|fq|[bs]am|cram)(\.gz)?", re.IGNORECASE)
_GENERIC_STEMS = ("", "quant", "abundance", "counts", "count")


def files_in(folder: Path, by_transcript: bool, excluded: set[Path]) -> list[Path]:
    """A tool's own files, here or one folder down; or else every file that may hold counts."""
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        below = [path for entry in entries if entry.is_dir() for path in sorted(entry.glob("*"))]
    except OSError as error:
        raise InputError(f"{folder} cannot be opened: {error.strerror}.", source="counts") from None

    def usable(paths: list[Path]) -> list[Path]:
        return [
            path
            for path in paths
            if not (
                _BY_PRODUCTS.fullmatch(path.name)
                or path.is_dir()
                or path.resolve() in excluded
                or holds_reads(path)
            )
        ]

    here, below = usable(entries), usable(below)
    levels = (_TRANSCRIPT_FILES, _GENE_FILES) if by_transcript else (_GENE_FILES, _TRANSCRIPT_FILES)
    choices = [
        [path for path in here + below if re.fullmatch(rf"({pattern})(\.gz)?", path.name)]
        for pattern in (*levels, _STAR_FILES)
    ]
    found = next((paths for paths in (*choices, here, below) if paths), None)
    if not found:
        raise InputError(f"{folder} holds no count files. Check the path.", source="counts")
    check_size(str(folder), 0, len(found))
    return found


def names_reads(name: str) -> bool:
    return bool(_READS.fullmatch(name))


def holds_reads(path: Path) -> bool:
    """Galaxy names a sample's counts after its reads, so `x.bam` may well be a table."""
    if not names_reads(path.name):
        return False
    try:
        return next(InputFile(path, "counts").line_batches(), [])[0].startswith("@")
    except (InputError, IndexError):
        return True


def sample_names(paths: list[Path]) -> list[str]:
    """Each file's name less its suffixes, or its folder's where that tells files apart."""
    names = [stems(path.name)[-1] for path in paths]
    uses = Counter(path.name for path in paths)
    return [
        path.absolute().parent.name if name in _GENERIC_STEMS or uses[path.name] > 1 else name
        for name, path in zip(names, paths, strict=True)
    ]


def file_labels(paths: list[Path]) -> list[str]:
    """The shortest endings of the paths that tell them apart."""
    parts = [path.absolute().parts for path in paths]
    for depth in range(1, max(map(len, parts))):
        labels = ["/".join(path[-depth:]) for path in parts]
        if len(set(labels)) == len(labels):
            return labels
    return [str(path) for path in paths]
