"""The steps of each analysis, in order."""

from kairoseq.steps.clusters import clusters
from kairoseq.steps.fitted_means import fitted_means
from kairoseq.steps.gene_sets import gene_sets
from kairoseq.steps.hypotheses import hypotheses
from kairoseq.steps.one_subject import one_subject
from kairoseq.steps.rhythms import rhythms
from kairoseq.steps.sample_checks import sample_checks
from kairoseq.steps.shrinkage import shrinkage
from kairoseq.steps.step import Step
from kairoseq.steps.symbols import symbols
from kairoseq.steps.term_selection import term_selection
from kairoseq.steps.trait import trait
from kairoseq.steps.unanswered import unanswered
from kairoseq.steps.variance import variance

PLANS: dict[str, tuple[Step, ...]] = {
    "run": (
        hypotheses,
        unanswered,
        shrinkage,
        fitted_means,
        trait,
        rhythms,
        clusters,
        gene_sets,
        one_subject,
        sample_checks,
        variance,
        symbols,
    ),
    "profiles": (
        hypotheses,
        unanswered,
        term_selection,
        clusters,
        gene_sets,
        one_subject,
        sample_checks,
        variance,
        symbols,
    ),
}
