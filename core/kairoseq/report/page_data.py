"""The data behind a report's table."""

from kairoseq.report.gene_data import pack_genes
from kairoseq.report.packing import Packed, as_json
from kairoseq.report.schedule import cast_of
from kairoseq.results import Results


def study_data(results: Results, room: int) -> Packed:
    cast = cast_of(results.samples, results.design)
    data = {"fdr": results.settings.fdr, "cast": {"samples": cast.samples, "paths": cast.paths}}
    return data | {"sources": [pack_genes(results, room - len(as_json(data)))[0]]}
