"""Gene ids and symbols, compared whatever their version suffix or letter case."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.reading.cells import header_key
from kairoseq.words import MISSING

# Only accessions have versions: the worm's ZK637.1 and ZK637.2, or AL627309.1 and AL627309.2, are
# different genes. 7105.0 is an Entrez id that passed through a column of floats.
_PLAIN = re.compile(
    r"(?:GENE[-:]|GENEID:)?"
    r"(?:(ENS[A-Z]*\d{6,}|[NX][MR]_\d+|AT[1-5CM]G\d{5})(?:[._|].*)|(\d+)\.0|(.*))",
    re.DOTALL,
)
_VERSION = re.compile(r"\.\d+$")
# The best first. BioMart's and biomaRt's, Bioconductor's, NCBI's and HGNC's headers are among them.
_SYMBOL_HEADERS = (
    r"(gene|approved|official(gene)?)?symbol",
    r"(external|associated)?gene(short)?name|externalgeneid|featurename",
    r"(hgnc|mgi|rgd|zfin(id)?)symbol",
    r"name",
)
_ID_HEADER = re.compile(
    "|".join(_SYMBOL_HEADERS) + r"|gene|locustag|(?!go|tax).*id(version)?|(ensembl|entrez)(gene)?"
)
_NO_NAME = (MISSING | {"-", "."}) - {"nan"}  # nan is the fly's nanchung


def gene_key(name: str) -> str:
    """What two spellings of one gene's id, or of its symbol, have in common."""
    name = name.strip().upper()
    if not name.isalnum():
        found = _PLAIN.fullmatch(name)
        assert found
        return found[found.lastindex or 0]
    return name


def gene_keys(names: Iterable[str]) -> pd.Index:
    """A missing name has the empty key."""
    return pd.Index([gene_key(name) if is_name(name) else "" for name in names], dtype=object)


def is_name(cell: str) -> bool:
    return cell.lower() not in _NO_NAME


def matches(ours: pd.Index, theirs: pd.Index) -> tuple[Ints, Ints]:
    """The positions of every pair of equal keys."""
    exact = _pairs(ours, theirs)
    if 2 * len(np.unique(exact[0])) > min(len(ours), len(theirs)):
        return exact
    # Ids of a kind that `gene_key` does not know have versions if they match only without them.
    loose = _pairs(_versionless(ours), _versionless(theirs))
    return loose if len(np.unique(loose[0])) > 2 * len(np.unique(exact[0])) else exact


def _pairs(ours: pd.Index, theirs: pd.Index) -> tuple[Ints, Ints]:
    left, right = (pd.DataFrame({"key": keys}).reset_index() for keys in (ours, theirs))
    joined = left[ours != ""].merge(right, on="key")
    return joined["index_x"].to_numpy(), joined["index_y"].to_numpy()


def _versionless(keys: pd.Index) -> pd.Index:
    """A suffix that tells two keys apart is no version."""
    short = pd.Series([_VERSION.sub("", key) if "." in key else key for key in keys], dtype=object)
    distinct = short[~keys.duplicated()]
    return keys.where(short.isin(distinct[distinct.duplicated()]), short)


def id_columns(header: Iterable[str]) -> list[str]:
    """The columns that are named as ids or symbols are."""
    return [name for name in header if _ID_HEADER.fullmatch(header_key(name))]


def symbol_columns(header: Iterable[str]) -> list[str]:
    """The columns that are named as symbols are, the likeliest first."""
    keys = {name: header_key(name) for name in header}
    return [name for known in _SYMBOL_HEADERS for name in keys if re.fullmatch(known, keys[name])]
