import numpy as np
import pandas as pd
import pytest

from kairoseq.errors import InputError
from tests.reading.helpers import dataset, refused, write
from tests.reading.studies import ROLES, in_runs, libraries, sequenced

NO_SUBJECT = {"time": "time", "group": "group"}


@pytest.mark.parametrize("roles", [ROLES, NO_SUBJECT])
@pytest.mark.parametrize("shares", [(1, 1), (1, 0.2), (0.3,) * 8])
@pytest.mark.parametrize(("seed", "bcv", "depth"), [(0, 0.2, 300), (1, 0.08, 3000), (2, 0.5, 100)])
def test_runs_are_added_up(roles, shares, seed, bcv, depth):
    counts, sheet, sums = in_runs(*libraries(seed, bcv=bcv, depth=depth), shares)
    data = dataset(counts, sheet, **roles)
    assert np.array_equal(data.counts, sums)
    assert data.samples.index[0].startswith("P0t0_r1+P0t0_r2")
    assert "counting noise" in data.notes[-1]


@pytest.mark.parametrize("roles", [ROLES, NO_SUBJECT])
def test_one_sample_may_have_been_sequenced_again(roles):
    counts, sheet, sums = in_runs(*libraries())
    data = dataset(counts, sheet[:19], **roles)
    assert np.array_equal(data.counts, np.c_[sums[:, 0], counts.iloc[:, 1:18]])


@pytest.mark.parametrize("roles", [ROLES, NO_SUBJECT, {}])
@pytest.mark.parametrize("bcv", [0, 0.03, 0.06, 0.1, 0.4])
@pytest.mark.parametrize("depth", [10, 100, 1000])
def test_replicates_stay_apart_however_quiet_or_shallow(roles, bcv, depth):
    sheet, means = libraries(3, bcv=bcv, depth=depth)
    means.iloc[:30, 1::3] *= 4
    assert dataset(sequenced(means), sheet, **roles).counts.shape == means.shape


def test_two_extractions_stay_apart_while_their_lanes_are_added():
    sheet, means = libraries(depth=1000)
    again = (means * np.random.default_rng(1).lognormal(0, 0.15, means.shape)).add_suffix("b")
    sheet = pd.concat([sheet, sheet.assign(sample=again.columns)])
    counts, sheet, sums = in_runs(sheet, means.join(again))
    assert np.array_equal(dataset(counts, sheet, **ROLES).counts, sums)


def test_a_failed_library_is_not_taken_for_a_run():
    sheet, means = libraries()
    for share in (0.001, 0.02, 0.05):
        counts = sequenced(means * np.r_[share, np.ones(17)])
        assert dataset(counts, sheet, **NO_SUBJECT).counts.shape == means.shape


def test_the_sheet_settles_a_run_with_too_few_reads_to_compare():
    counts, sheet, _ = in_runs(*libraries())
    counts["P0t0_r2"] //= 500
    sheet["tube"] = sheet["sample"].str[:-3]
    assert dataset(counts, sheet, **NO_SUBJECT).counts.shape[1] == 18


def test_runs_of_an_archived_experiment_may_come_from_different_machines():
    sheet, means = libraries(bcv=0.4, depth=3000)
    counts, sheet, _ = in_runs(sheet, means)
    counts.iloc[:, 18:] = sequenced(means * np.random.default_rng(0).lognormal(0, 0.08, (400, 1)))
    assert dataset(counts, sheet, **NO_SUBJECT).counts.shape[1] == 36
    sheet["Experiment"] = [f"SRX{number % 18}" for number in range(36)]
    assert dataset(counts, sheet, **NO_SUBJECT).counts.shape[1] == 18


def test_the_option_names_the_runs_or_keeps_them_apart():
    counts, sheet, sums = in_runs(*libraries(genes=5))
    sheet["tube"] = sheet["sample"].str[:-3]
    data = dataset(counts, sheet, **ROLES, sum_runs_by="tube")
    assert np.array_equal(data.counts, sums)
    assert data.samples.index[0] == "P0t0"
    assert "'0', '6', '24' in 'time'" in refused(
        dataset, counts, sheet, **ROLES, sum_runs_by="subject"
    )
    counts, sheet, _ = in_runs(*libraries())
    assert dataset(counts, sheet, **ROLES, sum_runs_by="sample").counts.shape[1] == 36


def test_normalised_values_are_never_added():
    counts, sheet, _ = in_runs(*libraries())
    logs = np.log2(counts + 1)
    assert dataset(logs, sheet, values_are_counts=False, **ROLES).counts.shape[1] == 36
    sheet["tube"] = sheet["sample"].str[:-3]
    assert "normalised" in refused(
        dataset, logs, sheet, values_are_counts=False, sum_runs_by="tube"
    )


def test_a_covariate_that_differs_between_runs():
    counts, sheet, _ = in_runs(*libraries())
    sheet["lane"] = np.repeat([1, 2], 18)
    sheet["mapped"] = np.arange(36) + 50.5
    data = dataset(counts, sheet, **ROLES, covariate=["lane", "mapped"])
    assert data.columns.covariates == ("mapped",)
    assert data.samples["mapped"].iloc[0] == "59.5"


@pytest.mark.parametrize("cause", ["only runs", "runs as subjects"])
def test_runs_that_pose_as_the_replicates_are_a_question(cause):
    counts, sheet, _ = in_runs(*libraries(subjects=2 if cause == "only runs" else 6))
    sheet["subject"] += sheet["sample"].str[-3:]
    roles = NO_SUBJECT if cause == "only runs" else ROLES
    with pytest.raises(InputError, match="counting noise") as caught:
        dataset(counts, sheet, **roles)
    (choice,) = caught.value.choices
    assert dataset(counts, sheet, **roles, **choice.options).counts.shape == counts.shape


def test_a_row_for_each_lane_and_a_column_for_each_sample():
    sheet, means = libraries()
    counts = sequenced(means)
    rows = pd.concat([sheet.assign(fastq=sheet["sample"] + lane) for lane in ("_a", "_b")])
    data = dataset(counts, rows.reset_index(drop=True), **ROLES)
    assert np.array_equal(data.counts, counts)
    assert data.samples.drop(columns="fastq").to_numpy().tolist() == sheet.to_numpy().tolist()


@pytest.mark.parametrize("name", ["{sample}_S7_L00{run}", "{sample}.{run}", "{sample}"])
def test_a_row_for_each_sample_and_a_column_for_each_lane(name):
    sheet, means = libraries()
    counts, _, sums = in_runs(sheet, means, name=name)
    data = dataset(counts, sheet, **ROLES)
    assert np.array_equal(data.counts, sums)
    assert list(data.samples.index) == list(sheet["sample"])


def test_replicates_under_one_id_are_not_added():
    sheet, means = libraries()
    conditions = sheet["group"] + sheet["time"]
    counts = sequenced(means).set_axis(conditions + "_" + sheet["subject"], axis=1)
    rows = sheet.assign(sample=conditions).drop_duplicates("sample")
    assert "differ too much to be runs" in refused(dataset, counts, rows, **NO_SUBJECT)


def test_a_sheet_may_name_a_file_for_each_run(tmp_path):
    sheet, means = libraries(subjects=2)
    counts, rows, sums = in_runs(sheet, means)
    for name, column in counts.items():
        write(tmp_path / name, column.to_csv(header=False))
    rows = rows.assign(file=rows["sample"], sample=rows["sample"].str[:-3])
    data = dataset(None, write(tmp_path / "s.csv", rows.to_csv(index=False)), **ROLES)
    assert np.array_equal(data.counts, sums)


def test_a_repeated_id_that_is_a_slip_is_refused():
    sheet, means = libraries()
    counts, slip = sequenced(means), sheet.copy()
    slip.loc[6, "sample"] = "P0t0"
    assert "listed more than once" in refused(dataset, counts, slip, **NO_SUBJECT)
    assert "'P0', 'P2' in 'subject'" in refused(dataset, counts, slip, **ROLES)


def test_real_runs(shared):
    folder = shared / "data/parathyroid_techreps"
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t")
    counts = pd.read_csv(folder / "counts.tsv.gz", sep="\t", index_col=0)
    sums = counts.T.groupby(sheet["biosample"].to_numpy(), sort=False).sum().T
    for roles in ({"subject": "subject"}, {}):
        data = dataset(counts, sheet.drop(columns="biosample"), time="time", **roles)
        assert np.array_equal(data.counts, sums)


def test_two_tables_of_the_same_samples_are_runs_unless_they_are_copies(tmp_path):
    sheet, means = libraries()
    first, second = sequenced(means), sequenced(means, 1)
    write(tmp_path / "a", first.to_csv())
    write(tmp_path / "b", second.to_csv())
    assert np.array_equal(dataset(tmp_path, sheet, **ROLES).counts, first + second)
    write(tmp_path / "b", (first * 1.01).round(2).to_csv())
    assert "'P0t0 in a', 'P0t0 in b'" in refused(dataset, tmp_path, sheet, **ROLES)


@pytest.mark.parametrize("hint", ["subject", "ids", "column"])
def test_shallow_runs_of_quiet_samples_are_told_by_the_sheet(hint):
    counts, sheet, sums = in_runs(*libraries(genes=1000, bcv=0.06, depth=150))
    if hint != "ids":
        sheet["tube"] = sheet["sample"].str[:-3] if hint == "column" else ""
        counts.columns = sheet["sample"] = [f"SRR{number}" for number in range(36)]
    data = dataset(counts, sheet, **ROLES if hint == "subject" else NO_SUBJECT)
    assert np.array_equal(data.counts, sums)
