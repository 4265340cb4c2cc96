"""The methods paragraph of a paper, from what each step said that it did."""

from kairoseq.results import Results
from kairoseq.version import __version__
from kairoseq.words import counted


def methods_text(results: Results) -> str:
    version = results.provenance.get("versions", {}).get("kairoseq", __version__)
    study = counted(len(results.samples), "sample")
    if results.design.repeated:
        study += f" from {counted(results.samples['subject'].nunique(), 'subject')}"
    measured = "Gene expression in" if results.units.feature == "gene" else "Abundance in"
    opening = f"{measured} {study} was analysed with kairoseq {version}."
    return " ".join([opening, *results.methods.values()])
