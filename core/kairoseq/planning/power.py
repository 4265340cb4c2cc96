"""Power and achieved FDR of a planned study, from analysing simulated ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.design import build_design
from kairoseq.planning.pilot import Pilot
from kairoseq.planning.population import typical_population
from kairoseq.planning.scoring import discoveries
from kairoseq.planning.simulation import SimulatedStudy, simulate_population
from kairoseq.progress import Progress
from kairoseq.questions import DesignSummary
from kairoseq.results import Results
from kairoseq.settings import RunSettings
from kairoseq.settings.planning import (
    TYPICAL_DEPTH,
    TYPICAL_GROUPS,
    TYPICAL_TIMES,
    PlanSettings,
    PowerSettings,
    SimulationSettings,
)
from kairoseq.settings.validation import validated
from kairoseq.stats.fdr import adjust

# The bootstrap pools all genes, so a few replicates already resolve the p-values that matter.
_BOOTSTRAPS = 20
_FADING_SHARE_OF_REST = 0.3  # of the variance that does not last in a subject


def estimate_power(
    settings: PowerSettings, progress: Progress, pilot: Results | None = None
) -> pd.DataFrame:
    """For each number of subjects and test: `power`, `fdr` and their simulation errors."""
    # Loading the kernels is slow, and `simulate` has no need of them.
    from kairoseq.kernels.warm import prepare_kernels

    sizes = sorted({int(size) for size in settings.subjects})
    sizes = [size for size in sizes if size > settings.cage_size] or sizes
    plans = [_plan(settings, size, pilot.design if pilot else None) for size in sizes]
    measured = Pilot(pilot) if pilot else None
    prepare_kernels(progress)
    rows = []
    with progress.stage("Simulating studies", settings.simulations * len(plans)) as stage:
        cancellable = Progress(lambda _: stage.advance(0))
        for number in range(settings.simulations):
            for plan in plans:
                rng = np.random.default_rng([settings.seed, plan.subjects, number])
                study = _simulate(plan, measured, settings.depth, rng)
                scores = _scores(study, settings, cancellable)
                if settings.randomised:
                    plain = _scores(replace(study, randomised=False), settings, cancellable)
                    scores["power_unadjusted"] = plain["power"]
                rows.append(scores.assign(subjects=plan.subjects).reset_index())
                stage.advance()
    by_cell = pd.concat(rows).groupby(["subjects", "test"], sort=False)
    table = by_cell.mean().join(by_cell.sem(), rsuffix="_se")
    gain = ["power_unadjusted"] * settings.randomised
    return table[["power", "power_se", "fdr", "fdr_se", *gain]].reset_index()


def _plan(
    settings: PowerSettings, subjects: int, pilot: DesignSummary | None
) -> SimulationSettings:
    return validated(
        SimulationSettings,
        {
            **settings.model_dump(include={*PlanSettings.model_fields, "genes", "missed"}),
            "subjects": subjects,
            "groups": settings.groups or (max(len(pilot.groups), 1) if pilot else TYPICAL_GROUPS),
            "times": settings.times or (_schedule_of(pilot) if pilot else TYPICAL_TIMES),
            "depth": settings.depth or TYPICAL_DEPTH,
            "serial_share": _FADING_SHARE_OF_REST * (1 - settings.subject_share),
            "effect_spread": 0,
            "separate_effects": True,
            "covariates": 0,
        },
    )


def _schedule_of(pilot: DesignSummary) -> tuple[str, ...]:
    """The pilot's visits, unless its times were irregular."""
    visits = len(pilot.visits)
    if visits < 2 or (pilot.time_model != "factor" and visits > len(TYPICAL_TIMES)):
        return TYPICAL_TIMES
    return tuple(map(str, pilot.visit_times))


def _simulate(
    plan: SimulationSettings, pilot: Pilot | None, depth: float | None, rng: np.random.Generator
) -> SimulatedStudy:
    if pilot is None:
        return simulate_population(typical_population(plan, rng), plan, rng)
    return simulate_population(
        pilot.population(plan.genes, depth, rng), plan, rng, pilot.noise_levels
    )


def _scores(study: SimulatedStudy, settings: PowerSettings, progress: Progress) -> pd.DataFrame:
    """Each test's share found of the genes given its effect, and its false share of calls."""
    from kairoseq.analyses import engine_for
    from kairoseq.assay import build_assay
    from kairoseq.steps.hypotheses import joint_test

    analysis = RunSettings(
        **study.options,
        time_model="factor",
        bootstraps=_BOOTSTRAPS,
        seed=settings.seed,
        threads=settings.threads,
    ).resolved()
    dataset = study.dataset()
    design = replace(build_design(dataset, analysis), contrasts=())
    assay = build_assay(dataset, design, analysis)
    fit = engine_for(design, analysis).fit(assay, design, progress)
    assert study.given is not None
    scores = {}
    for hypothesis in design.tests:
        test = hypothesis.question.name
        called = adjust(joint_test(fit, hypothesis)["P.Value"], "bh") <= settings.fdr
        found = study.given[test].to_numpy()[assay.rows[called]].sum()
        fdp = discoveries(pd.Series(called, assay.rows), study.truth[test][assay.rows])[1]
        scores[test] = {"power": found / study.given[test].sum(), "fdr": fdp}
    return pd.DataFrame(scores).T.rename_axis("test")
