"""An AnnData, in memory or in its file, opened without loading its matrix."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.errors import Choice, InputError, listing, suggestion
from kairoseq.reading.cells import as_text
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.frames import checked_table, texts_of
from kairoseq.reading.header import find_gene_ids, gene_frame
from kairoseq.reading.limits import MAX_SAMPLES, check_size
from kairoseq.reading.sheet import sheet_from_frame
from kairoseq.reading.text import InputFile
from kairoseq.reading.unsummed_cells import cells_refusal, sparse_as_cells
from kairoseq.settings import StudySettings

_COUNT_LAYERS = ("counts", "raw_counts")
_MANY_OBSERVATIONS = 1000  # past this, cells are refused before memory is spent on them
_PROBED_VALUES = 100_000


@dataclass(frozen=True)
class Matrix:
    """Observations × genes. Its arrays may be on disk, and are read by slicing."""

    form: str  # "dense", "csr" or "csc"
    shape: tuple[int, int]
    data: Any
    indices: Any = None
    indptr: Any = None

    @classmethod
    def of(cls, stored: Any) -> "Matrix":
        stored = getattr(stored, "group", stored)  # a backed AnnData's
        if hasattr(stored, "keys") and hasattr(stored, "name") and "indptr" in stored:
            form = stored.attrs.get("encoding-type") or stored.attrs["h5sparse_format"]
            rows, columns = stored.attrs.get("shape", stored.attrs.get("h5sparse_shape"))
            arrays = (stored[name] for name in ("data", "indices", "indptr"))
            return cls(form[:3], (int(rows), int(columns)), *arrays)
        if hasattr(stored, "tocsr"):
            stored = stored if stored.format == "csc" else stored.tocsr()
            return cls(stored.format, stored.shape, stored.data, stored.indices, stored.indptr)
        return cls("dense", stored.shape, getattr(stored, "values", stored))

    def probe(self) -> Floats:
        rows = _PROBED_VALUES // max(self.shape[1], 1) + 1
        return np.ravel(self.data[: rows if self.form == "dense" else _PROBED_VALUES]).astype(float)

    def holds_whole_counts(self) -> bool:
        probe = self.probe()
        return bool(probe.any() and (probe >= 0).all() and (probe == np.round(probe)).all())

    def sparsity(self) -> tuple[float, float]:
        """Roughly, the share of zeros and an observation's sum."""
        probe, size = self.probe(), self.shape[0] * self.shape[1]
        stored = 1 if self.form == "dense" else len(self.data) / size
        if not len(probe):
            return 1, 0
        return 1 - stored * (probe != 0).mean(), stored * np.abs(probe).mean() * self.shape[1]

    def dense(self) -> Floats:
        """Genes × observations."""
        if self.form == "dense":
            return np.array(self.data, np.float64).T
        from scipy import sparse

        kind = sparse.csr_array if self.form == "csr" else sparse.csc_array
        whole = kind((self.data[:], self.indices[:], self.indptr[:]), self.shape, np.float64)
        return np.asarray(whole.toarray().T)


@dataclass(frozen=True)
class Annotated:
    matrix: Matrix
    obs: pd.DataFrame
    genes: pd.DataFrame
    source: str
    notes: tuple[str, ...]

    def as_samples(self) -> CountTable:
        if len(self.obs) > _MANY_OBSERVATIONS:
            finding = sparse_as_cells(*self.matrix.sparsity(), texts_of(self.obs.index[:100]))
            if finding or len(self.obs) > MAX_SAMPLES:
                raise cells_refusal(
                    self.source, finding or f"it has {len(self.obs):,} observations"
                )
        check_size(self.source, len(self.genes), len(self.obs))
        table = checked_table(
            self.matrix.dense(), self.genes, texts_of(self.obs.index), self.source
        )
        sheet = sheet_from_frame(self.obs, f"{self.source} (obs)")
        return replace(table, kind="AnnData", notes=self.notes, sheet=sheet)


def is_anndata(counts: object) -> bool:
    return hasattr(counts, "obs") and hasattr(counts, "layers")


@contextmanager
def open_annotated(
    data: Any, settings: StudySettings, values_are_counts: bool
) -> Iterator[Annotated]:
    """`data` is an AnnData, or the `InputFile` of one."""
    if not isinstance(data, InputFile):
        stored = {**data.layers, "X": data.X, "raw": data.raw and data.raw.X}
        name, matrix = _choose(stored, settings.layer, values_are_counts, "The AnnData")
        var = (data.raw if name == "raw" else data).var
        yield _annotated(matrix, name, data.obs, var, "The AnnData", settings)
        return
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        raise data.error(
            "is an HDF5 file. To read .h5ad, run: pip install 'kairoseq[anndata]'"
        ) from None
    try:
        with h5py.File(data.path) as store:
            obs = read_elem(store["obs"])
            stored = {**store.get("layers", {}), "X": store.get("X"), "raw": store.get("raw/X")}
            name, matrix = _choose(stored, settings.layer, values_are_counts, data.label)
            var = read_elem(store["raw/var" if name == "raw" else "var"])
            yield _annotated(matrix, name, obs, var, data.label, settings)
    except (OSError, KeyError):
        raise data.error(
            "is damaged, or is not an AnnData file with counts. Write it again; from kallisto, "
            "give abundance.tsv."
        ) from None


def _choose(
    stored: dict[str, Any], typed: str | None, values_are_counts: bool, source: str
) -> tuple[str, Matrix]:
    """X is usually normalised where a layer, or `raw`, keeps the counts."""
    matrices = {name: Matrix.of(value) for name, value in stored.items() if value is not None}
    if not matrices:
        raise InputError(f"{source} holds no counts. Put them in X.", source="counts")
    if typed and typed not in matrices:
        raise InputError(
            f"--layer: {source} has no '{typed}'. {suggestion(typed, matrices)}", source="counts"
        )
    usual = "X" if "X" in matrices else next(iter(matrices))
    if typed or not values_are_counts:
        return typed or usual, matrices[typed or usual]
    whole = [name for name, matrix in matrices.items() if matrix.holds_whole_counts()]
    named = [name for name in _COUNT_LAYERS if name in matrices]
    chosen = next((name for name in (*named, "X", "raw") if name in named + whole), None)
    if chosen is None and whole:
        counting = [name for name in whole if "count" in name.casefold()]
        if len(counting) != 1:
            raise InputError(
                f"The values in X of {source} are not whole numbers, as those of the layers "
                f"{listing(whole)} are. Name the one with the read counts, as in "
                f"--layer={whole[0]}, or give --layer=X if X holds estimated counts.",
                source="counts",
                choices=[Choice(name, {"layer": name}) for name in (*whole, usual)],
            )
        chosen = counting[0]
    return chosen or usual, matrices[chosen or usual]


def _annotated(
    matrix: Matrix,
    name: str,
    obs: pd.DataFrame,
    var: pd.DataFrame,
    source: str,
    settings: StudySettings,
) -> Annotated:
    if not len(obs) or not len(var):
        raise InputError(f"{source} holds no counts. Put them in X.", source="counts")
    if matrix.shape != (len(obs), len(var)):
        raise InputError(f"{source} is damaged: its parts differ in size.", source="counts")
    names = [as_text(var.index.name), *map(as_text, var.columns)]
    columns = [texts_of(var.index), *(texts_of(column) for _, column in var.items())]
    if settings.gene_id_column and (ids := find_gene_ids(settings.gene_id_column, names, source)):
        names[0] = names[0] or "gene_name"
        names.insert(0, names.pop(ids))
        columns.insert(0, columns.pop(ids))
    where = "raw" if name == "raw" else f"the layer '{name}'"
    notes = () if name == "X" else (f"{source}: read the counts from {where}.",)
    return Annotated(matrix, obs, gene_frame(names, columns), source, notes)
