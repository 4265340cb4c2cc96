"""Sample names inside file names and paths, and their spellings in R."""

import re

_SUFFIXES = re.compile(
    r"([._-]?(ReadsPerGene|Aligned\.(sortedByCoord|toTranscriptome)|Aligned(?=\.out))"
    r"|\.rna_seq\.(augmented_)?star_gene_counts"
    r"|[._](counts?|featurecounts|htseq|htseq[_-]count|sorted|markdup|dedup)"
    r"|\.(gz|txt|tsv|csv|tab|tabular|dat|xlsx|out|bam|sam|cram|fastq|fq|fastqsanger|sf|genes|isoforms|results|quant))$",
    re.IGNORECASE,
)


def path_parts(name: str) -> list[str]:
    return re.split(r"[/\\]", name.rstrip("/\\"))


def stems(name: str) -> list[str]:
    """The last part of a path, then the same with one known suffix after another removed."""
    found = [path_parts(name)[-1]]
    while (shorter := _SUFFIXES.sub("", found[-1])) != found[-1]:
        found.append(shorter)
    return found


def unmangled(name: str) -> str:
    """What is left of a name once R's make.names, or Galaxy, may have changed it."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", name.casefold()))


def signs_agree(first: str, second: str) -> bool:
    """Mangling turns signs into dots and underscores, but never CD4+ into CD4-."""
    pairs = zip(reversed(first.casefold()), reversed(second.casefold()), strict=False)
    return all(a == b or a in "._" or b in "._" for a, b in pairs)
