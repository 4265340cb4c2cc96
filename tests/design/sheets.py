"""Small sample sheets, and the designs that they give."""

from itertools import product

import numpy as np
import pandas as pd

from kairoseq.dataset import Columns, Dataset
from kairoseq.design import build_design
from kairoseq.layout import build_layout
from kairoseq.settings import RunSettings


def sheet_of(rows, columns=("subject", "group", "time")):
    sheet = pd.DataFrame(list(rows), columns=list(columns)).astype(str)
    return sheet.set_axis([f"s{number}" for number in range(len(sheet))])


def parallel(groups=("WT", "KO"), times=(0, 6, 24), subjects=3):
    """Each group has its own subjects, all seen at every time."""
    return sheet_of(
        (f"{group}_{number}", group, time)
        for group, number, time in product(groups, range(subjects), times)
    )


def shared_baseline(arms=("ctr", "act"), times=(6, 24), donors=3):
    rows = [(f"D{donor}", "start", 0) for donor in range(donors)]
    return sheet_of(rows + [(f"D{d}", a, t) for d, a, t in product(range(donors), arms, times)])


def irregular(subjects=8, visits=4):
    times = np.random.default_rng(0).uniform(10, 40, (subjects, visits)).round(2)
    return sheet_of((f"P{n}", "AB"[n % 2], time) for n in range(subjects) for time in times[n])


def dataset_of(sheet, covariates=(), **roles):
    named = {role: role for role in ("subject", "time", "group") if role in sheet} | roles
    columns = Columns(**named, covariates=tuple(covariates))
    return Dataset(np.ones((1, len(sheet))), pd.DataFrame({"gene_id": ["g"]}), sheet, columns)


def layout_of(sheet, covariates=(), **options):
    return build_layout(dataset_of(sheet, covariates), RunSettings(**options))


def design_of(sheet, covariates=(), **options):
    return build_design(dataset_of(sheet, covariates), RunSettings(**options))


def by_name(design):
    return {item.question.name: item for item in (*design.tests, *design.contrasts)}


def degrees_of_freedom(design):
    return {test.question.name: len(test.matrix) for test in design.tests}


def noise(sheet):
    return pd.Series(np.random.default_rng(1).normal(size=len(sheet)), index=sheet.index)


def coefficients(design, values):
    return np.linalg.lstsq(design.matrix, values[design.layout.samples.index].to_numpy())[0]


def estimate(design, name, values):
    return (by_name(design)[name].matrix @ coefficients(design, values)).item()


def f_statistic(design, name, values):
    """The test's F by ordinary least squares."""
    rows, fitted = by_name(design)[name].matrix, coefficients(design, values)
    residuals = values[design.layout.samples.index].to_numpy() - design.matrix @ fitted
    covariance = rows @ np.linalg.inv(design.matrix.T @ design.matrix) @ rows.T
    squares = rows @ fitted @ np.linalg.solve(covariance, rows @ fitted)
    return squares / len(rows) / (residuals @ residuals / design.summary.residual_df)


def notes(design):
    return " ".join(design.notes)
