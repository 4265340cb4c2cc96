"""What the app calls the engine's options, and small turns of phrase."""

import re

from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.command import flag
from kairoseq.settings.planning import PowerSettings

# Where a field's name alone would not do as its label.
TITLES = {
    "adjust": "P-value adjustment",
    "all_pairs": "Compare every pair of groups",
    "annotation": "Gene names",
    "family": "The values are",
    "gene_id_column": "Gene id column",
    "nested_in": "Cage or site",
    "period": "Rhythm's period",
    "pseudobulk": "Add up single cells",
    "min_cells": "Fewest cells",
    "layer": "AnnData layer",
    "randomised": "Randomised: alike at first visit",
    "split_by": "Analyse each",
    "sum_runs_by": "Add up runs by",
    "trait": "Measured trait",
    "as_is": "Take as it is",
    "numeric": "as numbers",
    "exclude": "Leave out",
    "subset": "Only samples with",
    "keep_failed": "Keep failed libraries",
    "min_count": "Least count",
    "min_samples": "In how many samples",
    "min_total_count": "Least total count",
    "cage_share": "Share of variance in cages",
    "cage_size": "Subjects in a cage",
    "changed": "Share of genes changed",
    "contrast": "Add a comparison",
    "covariate": "Adjust for",
    "categorical": "as labels",
    "dropout": "Share who drop out",
    "effect_size": "Log2 fold change",
    "missed": "Share of visits missed",
    "subjects": "Subjects in a group",
    "times": "Visit times",
    "fdr": "False discovery rate",
    "filter": "Gene filter",
    "min_lfc": "Least log2 change",
    "min_obs": "Least observations",
    "normalise": "Normalisation",
    "nvar_correction": "Correct alpha",
    "consecutive": "Consecutive visits",
    "rsq": "Least R²",
    "sample_column": "Sample id column",
    "significant_intercept": "Listed intercepts",
    "step": "Term selection",
    "strand": "STAR strand",
    "time_order": "Visit order",
    "tx2gene": "Transcript-to-gene table",
    "xlsx": "Excel workbook",
}
# Where the command line's help would not do for someone at the bench.
HELP = {
    "period": "To look for rhythms: 24 for a daily one, if the times are in hours.",
    "annotation": "A table of ids and symbols, as Ensembl's BioMart exports it, or the GTF or GFF3 "
    "file that the reads were counted with.",
    "gene_sets": "GMT files for your species. MSigDB (gsea-msigdb.org) has the Hallmark sets, a "
    "good start; reactome.org/download-data and Enrichr's libraries have more.",
}
TRAIT_KINDS = ("trait", "slope")  # how the kinds of question about a trait begin
WORDS = {
    ("family", "negative-binomial"): "Read counts",
    ("family", "gaussian"): "Normalised, on a log scale",
}
_FIELDS = {
    flag(name): name
    for model in (RunSettings, ProfileSettings, PowerSettings)
    for name in model.model_fields
}


def title_of(field: str) -> str:
    return TITLES.get(field, field.replace("_", " ").capitalize())


def without_flags(message: str) -> str:
    """The engine's message, naming the app's controls where it names command-line flags."""

    def control(match: re.Match[str]) -> str:
        field, value = _FIELDS.get(match[1].replace("--no-", "--", 1)), match[3] or ""
        if field is None:
            return match[0]
        if field == "exclude" and not match[2]:
            return "the ticks of the Samples page"
        title = f"“{title_of(field)}”" + " unticked" * match[1].startswith("--no-")
        word = f"“{WORDS[field, value]}”" if (field, value) in WORDS else value
        return f"{title} = {word}" if match[2] else title

    return re.sub(r"(?<![\w'-])(--[a-z][a-z0-9-]*)(=([a-z-]*))?", control, message)
