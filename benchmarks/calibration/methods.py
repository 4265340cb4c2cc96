"""Running a method on a data set, and what is kept of its answer."""

import time
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.calibration.peers import ask_peer, usual_model
from benchmarks.calibration.truths import TESTS
from kairoseq.analyses import analyse_study
from kairoseq.design import build_design
from kairoseq.design.model import Design
from kairoseq.planning import SimulatedStudy
from kairoseq.progress import Progress
from kairoseq.results import Results
from kairoseq.settings import RunSettings
from kairoseq.stats.fdr import adjust

DEFAULT = "moderated"
OURS = (DEFAULT, "rmrnaseq")
PEERS = ("voom", "voomLmFit", "lmerTest")
MIXED_MODEL_GENES = 150
# The contrasts whose intervals are reported beside each test.
_CONTRASTS = {
    "group": "groups_at_visit",
    "time": "change_from_baseline",
    "interaction": "difference_of_changes",
}


@dataclass(frozen=True)
class Answer:
    """The frames have a row for each gene given to the method, and a column for each test."""

    checksum: int  # of the counts, so that answers to different data are never compared
    truth: pd.DataFrame  # 1 changed, 0 not, NaN not scored
    p: pd.DataFrame  # NaN where a gene was not tested
    adjusted: pd.DataFrame
    seconds: float  # CPU time
    coverage: dict[str, float] = field(default_factory=dict)


def answer(method: str, study: SimulatedStudy, **options: Any) -> Answer:
    truth = study.truth.filter(items=TESTS).astype(float)
    checksum = zlib.crc32(study.counts.to_numpy().tobytes())
    if method in PEERS:
        genes = MIXED_MODEL_GENES if method == "lmerTest" else len(truth)
        means, tests = usual_model(study.samples, study.options.get("covariate", ()))
        peer = ask_peer(method, study.counts, study.samples["subject"], means, tests, genes)
        p = peer.p[truth.columns].reset_index(drop=True)[:genes]
        return Answer(checksum, truth[:genes], p, benjamini_hochberg(p), peer.seconds)

    started = time.process_time()
    dataset, options = study.dataset(), {"subject_ids": "shared", "report": "none", **options}
    settings = RunSettings(method=method, threads=1, clusters=1, **study.options, **options)
    settings = settings.resolved()
    design = build_design(dataset, settings)
    results = analyse_study(dataset, settings, Progress(), design)
    p, adjusted = (
        pd.DataFrame({test: results.tests[test][column] for test in truth}).reindex(truth.index)
        for column in ("P.Value", "adj.P.Val")
    )
    seconds = time.process_time() - started
    coverage = {test: _coverage(study, design, results, _CONTRASTS[test]) for test in truth}
    return Answer(checksum, truth, p, adjusted, seconds, coverage)


def benjamini_hochberg(p: pd.DataFrame) -> pd.DataFrame:
    return p.apply(lambda column: adjust(column.to_numpy(float), "bh"))


def _coverage(study: SimulatedStudy, design: Design, results: Results, kind: str) -> float:
    """The share of these contrasts' 95% intervals that hold the planted effect."""
    coefficients = np.linalg.pinv(design.matrix) @ study.effects[:, design.layout.columns].T
    covered = []
    for contrast in design.contrasts:
        if contrast.question.kind == kind:
            table = results.contrasts[contrast.question.name]
            true = (contrast.matrix @ coefficients)[0, table.index]
            held = (table["CI.L"] <= true) & (true <= table["CI.R"])
            covered.append(held[np.isfinite(true)].mean())
    return float(np.mean(covered))
