import numpy as np
import pandas as pd
import pytest

from kairoseq.design import design_from_matrices
from kairoseq.errors import InputError
from kairoseq.settings import RunSettings
from tests.design.sheets import dataset_of, design_of, estimate, f_statistic, noise, parallel

SHEET = parallel()
VALUES = noise(SHEET)
MATRIX = pd.DataFrame(
    {
        "Intercept": 1,
        "KO": SHEET["group"] == "KO",
        "t6": SHEET["time"] == "6",
        "t24": SHEET["time"] == "24",
        "age": np.cos(np.arange(18)) + 50,
    }
).astype(float)
TIME = pd.DataFrame(np.eye(5)[:, 2:4], index=MATRIX.columns, columns=["t6", "t24"])


def ready(matrix, **contrasts):
    return design_from_matrices(dataset_of(SHEET), RunSettings(), matrix, contrasts)


@pytest.mark.parametrize("matrix", [MATRIX[::-1], MATRIX.set_axis(range(1, 19))])
@pytest.mark.parametrize("time", [TIME, TIME.T, TIME[::-1], TIME.to_numpy(), TIME.to_numpy().T])
def test_matrices_are_matched_by_label_or_by_order(matrix, time):
    written = design_of(SHEET.assign(age=MATRIX["age"].astype(str)), formula="group + time + age")
    design = ready(matrix, time=time)
    assert f_statistic(design, "time", VALUES) == pytest.approx(
        f_statistic(written, "time", VALUES)
    )


def test_one_row_is_a_contrast_on_the_users_own_scale():
    expected = np.linalg.lstsq(MATRIX, VALUES)[0]
    design = ready(MATRIX, start=[1, 0, 0, 0, 0], slope=pd.Series({"age": 10.0}))
    assert estimate(design, "start", VALUES) == pytest.approx(expected[0])
    assert estimate(design, "slope", VALUES) == pytest.approx(10 * expected[4])
    assert design.contrasts[1].question.text == "slope: is 10*age different from zero?"
    assert ready(MATRIX.to_numpy(), line=[0, 1, 0, 0, 0]).coefficients[1] == "x2"


@pytest.mark.parametrize(
    ("matrix", "contrast", "message"),
    [
        (MATRIX.drop("s3"), TIME, "none or several for 's3'"),
        (MATRIX.to_numpy()[1:], TIME, "17 rows, but there are 18"),
        (MATRIX.assign(age=np.nan), TIME, "none missing"),
        (MATRIX, [1, -1], "one weight for each"),
        (MATRIX, [0] * 5, "row of zeros"),
        (MATRIX, pd.Series({"t25": 1}), "Did you mean 't24'"),
        (MATRIX.assign(batch=MATRIX["KO"]), pd.Series({"KO": 1}), "'batch' can be made from"),
    ],
)
def test_faulty_matrices_are_explained(matrix, contrast, message):
    with pytest.raises(InputError, match=message):
        ready(matrix, mine=contrast)
