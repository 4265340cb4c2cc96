"""How large an input may be."""

from kairoseq.errors import InputError

MAX_ROWS = 1_000_000  # GENCODE lists over half a million transcripts
MAX_SAMPLES = 5_000
MAX_VALUES = 300_000_000
MAX_CHARACTERS = 2_000_000_000
MAX_PARTS = 200
MAX_LINE = 4_000_000
MAX_SHEET_CELLS = 2_000_000


def check_size(source: str, rows: int, samples: int) -> None:
    """Refuse counts past a limit; call this before memory is spent on them."""
    if samples > MAX_SAMPLES:
        problem = (
            f"has more than the limit of {MAX_SAMPLES:,} samples. If its columns are genes, "
            "transpose it, so that each row is a gene."
        )
    elif rows > MAX_ROWS:
        problem = f"has more than the limit of {MAX_ROWS:,} rows. Give counts per gene."
    elif rows * samples > MAX_VALUES:
        problem = (
            f"has more than the limit of {MAX_VALUES:,} values. Leave out genes without reads, "
            "or samples that the analysis does not need."
        )
    else:
        return
    raise InputError(f"{source} {problem}", source="counts")


def check_parts(column: str, values: int) -> None:
    if not 0 < values <= MAX_PARTS:
        raise InputError(
            f"'{column}' has {values:,} values, and --split-by takes up to {MAX_PARTS}. Name a "
            "column such as tissue or cell type."
        )
