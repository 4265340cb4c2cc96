"""What the columns of the result tables mean."""

from kairoseq.report.lookup import are_reads, are_shares, in_own_words
from kairoseq.results import Results

_COLUMNS = {
    "gene_id": "The gene, as the input names it.",
    "logFC": "log2 fold change: 1 is a doubling, −1 a halving. In a joint test it is the largest "
    "of the differences tested, with its sign.",
    "AveExpr": "Mean expression over all samples, in log2 counts per million (CPM).",
    "F": "The statistic of a joint test. Larger means stronger evidence.",
    "t": "The statistic of a contrast: logFC divided by its standard error.",
    "P.Value": "The chance of evidence at least this strong, were the gene unchanged.",
    "adj.P.Val": "The p-value adjusted for testing many genes: the smallest false discovery rate "
    "at which the gene is significant. Use this column to choose genes.",
    "SE": "The standard error of logFC.",
    "CI.L": "The lower end of the 95% confidence interval of logFC.",
    "CI.R": "The upper end of that interval.",
    "logFC.shrunk": "logFC, drawn towards what genes in this study typically do. It is the better "
    "guess at what a new study would see, so rank by it.",
    "adj.P.Val.parts": "The p-value adjusted over this question in all parts together.",
    "rests_on": "The subject or sample without which more than half of the effect is gone.",
    "adj.P.Val.mixed": "For a gene set, the adjusted p-value of its genes moving either way.",
    "enrichment": "For a gene set, how much more its genes change than others, as a z-score.",
    "similar_to": "The better gene set that this one largely repeats.",
    "leading_genes": "The genes that drive a set's change most.",
    "mesor": "The level about which a rhythm swings.",
    "amplitude": "Half the swing from trough to peak. .L and .R end its 95% interval.",
    "peak": "The time at which the rhythm is highest. .L and .R end its 95% interval.",
    "status": "ok, or why the gene was not tested.",
    "rho": "The gene's correlation between two samples of one subject whose time positions are 1 "
    "apart.",
    "correlation": "The gene's average correlation between two samples of one subject.",
    "dispersion": "The negative binomial dispersion: variance beyond that of counting.",
    "s2": "The gene's residual variance, from its own data.",
    "s2_moderated": "The gene's residual variance, steadied by borrowing from all genes.",
    "r2": "R²: the share of the gene's variation that its selected curve explains.",
    "selected": "Whether the gene is significant and its R² is above the cut.",
    "cluster": "The cluster of genes with a similar profile.",
    "beta_": "A term's coefficient; NA where the gene's model leaves the term out.",
    "p_": "That term's p-value, not adjusted.",
    "model_p": "The p-value of the selected model against a constant.",
}
_IN_GIVEN_UNITS = {
    "logFC": "The difference, on the normalised scale. In a joint test it is the "
    "largest of the differences tested, with its sign.",
    "AveExpr": "The mean over all samples, on the normalised scale.",
}
_OF_SHARES = {
    "logFC": "The log2 odds ratio of the share. In a joint test it is the largest of those tested.",
    "AveExpr": "The mean log2 odds of the share, over all samples.",
}


def meanings(results: Results) -> dict[str, str]:
    known = _COLUMNS if are_reads(results) else _COLUMNS | _IN_GIVEN_UNITS
    if are_shares(results):
        known = known | _OF_SHARES
    if results.design.trait:
        slope = " In a question about the trait it is a slope, for each unit of the trait."
        known = known | {"logFC": known["logFC"] + slope}
    if "rhythms" in results.tables:
        swing = " In a test for a rhythm it is the swing from trough to peak."
        known = known | {"logFC": known["logFC"] + swing}
    if results.units.feature == "gene":
        return known
    return {column: in_own_words(meaning, results) for column, meaning in known.items()}


def glossary(results: Results) -> list[tuple[str, str]]:
    """The columns that this analysis has. One that ends in "_" starts several names."""
    tables = [*results.tests.values(), *results.contrasts.values(), *results.tables.values()]
    tables += (
        [*results.sets.tests.values(), *results.sets.contrasts.values()] if results.sets else []
    )
    tables.append(results.diagnostics.get("one_subject", results.fits))
    present = {str(column) for table in [*tables, results.fits] for column in table}
    if "profiles" in results.tables:
        present |= {"beta_", "p_"}
    return [
        (f"{column}TERM" if column.endswith("_") else column, meaning)
        for column, meaning in meanings(results).items()
        if column in present
    ]
