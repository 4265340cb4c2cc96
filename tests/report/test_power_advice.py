import pandas as pd
import pytest

from kairoseq.cli.planning import plan_study
from kairoseq.report.power_advice import advice


@pytest.mark.parametrize(
    ("power", "said"),
    [
        ([0.3, 0.7, 0.9], "about 16 subjects"),
        ([0.1, 0.2, 0.5], "more than 20 subjects, which find 50%"),
        ([0.85, 0.9, 1], "5 subjects are enough"),
    ],
)
def test_the_advice_is_where_power_reaches_four_fifths(power, said):
    assert said in advice(pd.DataFrame({"subjects": [5, 11, 20], "test": "time", "power": power}))


def test_the_command_ends_in_the_advice(capsys):
    plan = {"subjects": "3", "simulations": 2, "genes": 200, "effect_size": 0.2, "threads": 1}
    plan_study(None, None, True, plan)
    assert "you need more than 3 subjects a group" in capsys.readouterr().out.splitlines()[-3]
