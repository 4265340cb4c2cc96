"""Small simulated studies, each analysed once."""

import pytest

import kairoseq
from kairoseq.planning import simulate_study
from kairoseq.settings.planning import SimulationSettings


@pytest.fixture(scope="session")
def analyse():
    def analysed(analysis=kairoseq.run, options=None, **plan):
        study = simulate_study(SimulationSettings(**{"genes": 400, "effect_size": 2} | plan))
        options = study.options | {"bootstraps": 10, "threads": 1} | (options or {})
        given = {name: value for name, value in options.items() if value is not None}
        return analysis(study.counts, study.samples, **given)

    return analysed


@pytest.fixture(scope="session")
def result(analyse):
    return analyse()


@pytest.fixture(scope="session")
def awkward_names():
    return {
        "groups": ["_wild <b>&amp;", "$x^2$ {{ 7*7 }}"],
        "gene": "</script><img src=x onerror=alert(1)><!--gene data-->",
        "symbol": r"$\frac{a$ <i>",
        "time": "$t$ <h>",
    }


@pytest.fixture(scope="session")
def awkward(awkward_names, result):
    """The study of `result`, named with whatever means something to HTML, Jinja or matplotlib."""
    study = simulate_study(SimulationSettings(genes=400, effect_size=2))
    counts, samples = study.counts.reset_index(), study.samples
    top = result.table("interaction").index
    counts.loc[top[0], "gene_id"] = awkward_names["gene"]
    counts.insert(1, "symbol", "")
    counts.loc[top[1], "symbol"] = awkward_names["symbol"]
    groups = dict(zip(result.design.groups, awkward_names["groups"], strict=True))
    samples = samples.replace({"group": groups}).rename(columns={"time": awkward_names["time"]})
    options = study.options | {"time": awkward_names["time"], "bootstraps": 10}
    return kairoseq.run(counts, samples, reference=awkward_names["groups"][0], **options)
