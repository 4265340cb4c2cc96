"""Whether to trust a study, in a few plain sentences."""

from kairoseq.report.quality import assess_samples
from kairoseq.results import Results
from kairoseq.words import counted


def verdict(results: Results) -> list[str]:
    quality = assess_samples(results)
    if quality.flagged:
        return [f"{counted(quality.flagged, 'sample')} should be checked."]
    return [] if quality.table.empty else ["No sample lies far from its peers."]
