import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import kairoseq
from kairoseq.cli.process import execute
from tests.storage.comparing import assert_same_tables

OPTIONS = {"subject": "subject", "time": "time", "group": "group", "bootstraps": 10}
TISSUES = ["liver", "CD4+ T/NK", "..", "skin"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Three tissues, and one with too few samples."""
    counts, sheets = [], []
    for seed, tissue in enumerate(TISSUES):
        study = kairoseq.simulate(genes=150, subjects=4, times="0,2,6", effect_size=2, seed=seed)
        sheet = study.samples.assign(tissue=tissue, sample=study.samples["sample"] + f"_{seed}")
        counts.append(study.counts.add_suffix(f"_{seed}"))
        sheets.append(sheet[:2] if tissue == "skin" else sheet)
    folder = tmp_path_factory.mktemp("tissues")
    pd.concat(counts, axis=1).to_csv(folder / "counts.csv")
    pd.concat(sheets).to_csv(folder / "samples.csv", index=False)
    return folder / "counts.csv", folder / "samples.csv"


@pytest.fixture(scope="module")
def split(files):
    return kairoseq.run(*files, split_by="tissue", report="none", threads=2, **OPTIONS)


def test_a_part_is_the_analysis_of_its_rows(files, split):
    alone = kairoseq.run(*files, subset="tissue=liver", threads=1, **OPTIONS).table("time")
    pd.testing.assert_frame_equal(split["liver"].table("time")[alone.columns], alone)


def test_a_part_that_cannot_be_analysed_is_listed(split):
    assert list(split.parts) == TISSUES[:3] and list(split.failures) == ["skin"]
    assert split.summary().set_index("part")["status"]["skin"] == split.failures["skin"]
    with pytest.raises(kairoseq.InputError, match="could not be analysed"):
        split["skin"]


def test_the_adjustment_across_parts_pools_each_question(split):
    pooled = pd.concat([part.table("interaction") for part in split.parts.values()])
    expected = multipletests(pooled["P.Value"], method="fdr_bh")[1]
    np.testing.assert_allclose(pooled["adj.P.Val.parts"], expected)


def test_the_whole_and_each_part_reopen_and_repeat(split, tmp_path):
    folder = split.save(tmp_path / "out")
    assert sorted(path.name for path in (folder / "parts").iterdir()) == [
        "CD4plus_T_NK",
        "liver",
        "part",
    ]
    loaded = kairoseq.load(split.save(folder))
    assert loaded.failures == split.failures
    assert_same_tables(loaded["CD4+ T/NK"], split["CD4+ T/NK"])
    again = kairoseq.run(config=folder / "parts/CD4plus_T_NK")
    assert again.table("time")["P.Value"].equals(split["CD4+ T/NK"].table("time")["P.Value"])
    assert kairoseq.run(config=folder).responses().equals(split.responses())


def test_where_no_part_can_be_analysed_the_reason_is_given_once(files):
    with pytest.raises(kairoseq.InputError, match="No part could") as refusal:
        kairoseq.run(*files, split_by="tissue", subset="tissue=liver,..", reference="x", **OPTIONS)
    assert len(refusal.value.problems) == 2


def test_parts_can_be_cancelled(files):
    def cancel(update):
        if update.stage == "Analysing the parts" and update.done:
            raise kairoseq.Cancelled

    with pytest.raises(kairoseq.Cancelled):
        kairoseq.run(*files, split_by="tissue", progress=cancel, **OPTIONS)


def test_the_command_line_shows_each_part(files, tmp_path, capsys):
    flags = [f"--{name}={value}" for name, value in OPTIONS.items()]
    command = ["profiles", str(files[0]), f"--samples={files[1]}", "--split-by=tissue", *flags]
    assert execute([*command, "--report=none", f"--out={tmp_path}"]) == 0
    shown = capsys.readouterr().out
    assert "CD4+ T/NK" in shown and "Not analysed: 'skin'" in shown
    assert (tmp_path / "parts/liver/profiles.tsv").is_file()
