"""False discoveries and true ones at a nominal FDR of 0.05, by both methods."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import kairoseq
from benchmarks.profiles.simulation import Recipe, simulate

_PAPER = Recipe(genes=4000)
_GENE_WISE = replace(_PAPER, dispersion=0.2, dispersion_spread=1)
_EVERYTHING = replace(_GENE_WISE, depth_drift=2, subject_sd=0.6)
TRUTHS = {
    "Dispersion 0.1": _PAPER,
    "Dispersion 0.4": replace(_PAPER, dispersion=0.4),
    "Gene-wise dispersions": _GENE_WISE,
    "Gene-wise, 20 times the depth": replace(_GENE_WISE, depth=20),
    "Gene-wise, 3-fold changes": replace(_GENE_WISE, slope=1 / 30),
    "Gene-wise, one series, no replicates": replace(_GENE_WISE, series=1, replicates=1),
    "Depth doubles over time": replace(_PAPER, depth_drift=2),
    "Subject effect, SD 0.3": replace(_PAPER, subject_sd=0.3),
    "Subject effect, SD 0.6": replace(_PAPER, subject_sd=0.6),
    "Subject effect, SD 0.6, one series": replace(_PAPER, subject_sd=0.6, series=1),
    "Gene-wise, drift and subjects": _EVERYTHING,
    "The same, 3-fold changes": replace(_EVERYTHING, slope=1 / 30),
}


def scores(recipe: Recipe, seed: int) -> dict[str, float]:
    study = simulate(recipe, seed)
    ours = kairoseq.profiles(study.counts, study.samples, **study.options).tables["profiles"]
    published = study.options | {"method": "masigpro", "filter": "none", "subject": None}
    theirs = kairoseq.profiles(study.counts, study.samples, **published).tables["profiles"]
    calls = {
        "moderated": ours["selected"],
        "masigpro screening": theirs["adj.P.Val"] <= 0.05,
        "masigpro R² > 0.7": theirs["selected"],
    }
    found = {}
    for method, called in calls.items():
        true, false = study.score(called.to_numpy())
        found |= {f"{method}: true": true, f"{method}: FDP": false / max(true + false, 1)}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1001)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.data_sets)
    rows = {}
    for name, recipe in TRUTHS.items():
        table = pd.DataFrame(scores(recipe, seed) for seed in seeds)
        error = table["moderated: FDP"].std() / np.sqrt(len(table))
        rows[name] = {**table.mean(), "SE of moderated FDP": error}
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    main()
