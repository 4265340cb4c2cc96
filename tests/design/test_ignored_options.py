import pytest

from kairoseq.design import build_design
from kairoseq.errors import InputError
from kairoseq.settings import ProfileSettings, RunSettings
from tests.design.sheets import dataset_of, parallel

STUDY = dataset_of(parallel().drop(columns="subject"))
IGNORED = [
    (RunSettings, {}, {"correlation": "car1"}),
    (RunSettings, {}, {"min_obs": 4}),
    (RunSettings, {"family": "gaussian"}, {"normalise": "tmm"}),
    (RunSettings, {"time_model": "factor"}, {"spline_df": 5}),
    (
        RunSettings,
        {"method": "rmrnaseq", "correlation": "exchangeable"},
        {"time_positions": "observed"},
    ),
    (ProfileSettings, {}, {"min_obs": 4}),
    (ProfileSettings, {}, {"theta": 3}),
    (ProfileSettings, {}, {"significant_intercept": "all"}),
    (ProfileSettings, {}, {"linkage": "single"}),
    (ProfileSettings, {"method": "masigpro"}, {"subject": "subject"}),
    (ProfileSettings, {"method": "masigpro"}, {"bootstraps": 20}),
    (ProfileSettings, {"method": "masigpro", "family": "gaussian"}, {"theta": 3}),
    (
        ProfileSettings,
        {"method": "masigpro", "cluster_method": "kmeans"},
        {"distance": "manhattan"},
    ),
]


@pytest.mark.parametrize(("model", "chosen", "ignored"), IGNORED)
def test_an_ignored_option_is_refused_and_the_remedy_works(model, chosen, ignored):
    settings = model(**chosen, **ignored)
    (name,) = ignored
    with pytest.raises(InputError, match=f"--{name.replace('_', '-')} would have no") as refusal:
        build_design(STUDY, settings.resolved())
    mended = settings.model_copy(update=refusal.value.choices[0].options)
    assert mended == settings.without_ignored() == model(**chosen)
    assert build_design(STUDY, mended.resolved()).tests
