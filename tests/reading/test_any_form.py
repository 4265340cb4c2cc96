"""However a study's files are laid out, spelt and saved: the clean study, or a refusal."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from kairoseq.errors import InputError
from tests.reading.helpers import dataset, write
from tests.reading.studies import ROLES, libraries, sequenced
from tests.reading.test_round_trips import saved

SHEET, MEANS = libraries(genes=130, subjects=4, times=(0, 6), depth=600)
LANES = [sequenced(MEANS, lane, 0.5) for lane in range(2)]
CLEAN = sum(LANES)
SPELLINGS = ["{}", "/data/{}.sorted.bam", "{}.fastq.gz", "GSM12_{}", "{}_counts"]
ID_HEADERS = ["gene_id", "", "Gen", "Name", "X"]


def as_runs(draw):
    """Count columns, and the sheet's rows for them."""
    form = draw(st.sampled_from(["neither", "columns", "rows", "both"]))
    split = pd.concat([lane.add_suffix(f"_L00{n + 1}") for n, lane in enumerate(LANES)], axis=1)
    rows = pd.concat([SHEET.assign(lane=lane) for lane in "12"])
    if form == "both":
        rows = rows.assign(sample=split.columns)
    return split if form in ("columns", "both") else CLEAN, rows if form in (
        "rows",
        "both",
    ) else SHEET


def count_rows(counts, draw):
    spelling, case = draw(st.sampled_from(SPELLINGS)), draw(st.sampled_from([str, str.upper]))
    counts = counts[draw(st.permutations(list(counts)))].rename(
        columns=lambda n: spelling.format(case(n))
    )
    below = draw(st.sampled_from([None, "Summe", "__no_feature"]))
    if below:
        counts = pd.concat([counts, counts.sum().to_frame(below).T])
    table = counts.reset_index(drop=True)
    place = draw(st.sampled_from([0, len(table.columns)]))
    table.insert(place, draw(st.sampled_from(ID_HEADERS)), counts.index)
    if draw(st.booleans()):
        table.insert(draw(st.sampled_from([0, 1, place + 1])), "biotype", "protein_coding")
    if draw(st.booleans()):
        table.insert(0, "", range(1, len(table) + 1), allow_duplicates=True)
    return [list(table.columns), *table.to_numpy().tolist()]


def sheet_rows(sheet, draw):
    sheet = sheet.iloc[draw(st.permutations(range(len(sheet))))]
    sheet = sheet[draw(st.permutations(list(sheet)))].rename(
        columns={"sample": draw(st.sampled_from(["sample", "Probe"]))}
    )
    if draw(st.booleans()):
        sheet.insert(0, "", range(1, len(sheet) + 1))
    return [list(sheet.columns), *sheet.to_numpy().tolist()]


def test_any_form_gives_the_clean_study_or_a_refusal(tmp_path):
    was_read = []

    @settings(max_examples=120)
    @given(st.data())
    def check(data):
        counts, sheet = as_runs(data.draw)
        tables = {"c": count_rows(counts, data.draw), "s": sheet_rows(sheet, data.draw)}
        paths = [write(tmp_path / name, saved(rows, data.draw)) for name, rows in tables.items()]
        try:
            read = dataset(*paths, **ROLES)
        except InputError:
            was_read.append(False)
            return
        was_read.append(True)
        samples = read.samples["subject"] + "t" + read.samples["time"]
        assert sorted(samples) == sorted(CLEAN)
        assert list(read.genes["gene_id"]) == list(CLEAN.index)
        assert np.array_equal(read.counts, CLEAN[samples])

    check()
    assert np.mean(was_read) > 0.5  # several changes to one name are refused
