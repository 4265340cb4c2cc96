import numpy as np
import pandas as pd

import kairoseq


def test_a_factor_without_an_effect_is_in_no_description():
    rng = np.random.default_rng(0)
    cells = pd.MultiIndex.from_product([["wt", "ko"], ["chow", "fat"], [0, 1, 2], range(3)])
    sheet = cells.to_frame(index=False, name=["strain", "diet", "time", "replicate"])
    sheet.insert(0, "sample", [f"s{n}" for n in sheet.index])
    values = rng.uniform(6, 9, (600, 1)) + rng.normal(0, 0.4, (600, len(sheet)))
    values[:100] += 0.8 * (sheet["diet"] == "fat").to_numpy()
    counts = pd.DataFrame(rng.poisson(2**values), columns=sheet["sample"]).rename("g{}".format)
    options = {"time": "time", "group": ["strain", "diet"], "bootstraps": 10, "clusters": 4}
    summary = kairoseq.run(counts, sheet, **options).tables["cluster_summary"]
    large = summary["description"][summary["size"] > 10]
    assert len(large) and large.str.contains("higher in wt_fat and ko_fat|ko_fat and wt_fat").all()
