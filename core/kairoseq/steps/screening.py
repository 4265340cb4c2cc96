"""The joint tests of every gene's full model, as tables."""

import numpy as np
import pandas as pd

from kairoseq.assay.preparation import Prepared
from kairoseq.engines.glm.model import CurveModel
from kairoseq.progress import Stage
from kairoseq.settings import ProfileSettings
from kairoseq.steps.tables import ranked_table


def screen(
    model: CurveModel,
    genes: pd.DataFrame,
    prepared: Prepared,
    settings: ProfileSettings,
    stage: Stage,
) -> dict[str, pd.DataFrame]:
    ok = model.converged
    coefficients = model.gain * np.nan_to_num(model.coefficients[ok])
    average = np.nanmean(prepared.log_cpm, axis=1)[ok]
    # From or to no reads at all, a fitted ratio is infinite; the observed range bounds it.
    bound = np.ptp(prepared.log_cpm, axis=1)[ok] if settings.values_are_counts else np.inf
    tables = {}
    for test in model.design.tests:
        statistic, p = model.joint_test(test)
        parts = coefficients @ test.components.T
        largest = parts[np.arange(len(parts)), np.abs(parts).argmax(axis=1)]
        tables[test.question.name] = ranked_table(
            genes,
            prepared.rows[ok],
            settings,
            log_fold_change=np.clip(largest, -bound, bound),
            average=average,
            statistic=("F", statistic[ok]),
            p_value=p[ok],
        )
        stage.advance()
    return tables
