import numpy as np
import pandas as pd
import pytest

from kairoseq.reading import join, read_sheet
from kairoseq.settings import ProfileSettings
from tests.reading.helpers import dataset, refused, table

NAMES = [f"s{number}" for number in range(6)]
SHEET = pd.DataFrame({"sample": NAMES})


def scales(seed):
    rng = np.random.default_rng(seed)
    means = np.exp(rng.normal(2, 3, (12_000, 1))) * rng.uniform(0.6, 1.6, 6)
    counts = rng.poisson(means * rng.gamma(10, 0.1, means.shape)).astype(float)
    cpm = counts / counts.sum(axis=0) * 1e6
    fpkm = cpm / rng.lognormal(0.7, 0.6, (len(cpm), 1))
    return {
        "counts": counts,
        "shallow counts": rng.binomial(counts.astype(int), 0.005).astype(float),
        "length-scaled": counts * rng.lognormal(0, 0.15, counts.shape),
        "size-factor scaled": counts / (counts.sum(axis=0) / counts.sum(axis=0).mean()),
        "CPM": cpm,
        "filtered CPM": cpm[cpm.mean(axis=1) > 2],
        "TPM": (fpkm / fpkm.sum(axis=0) * 1e6).round(2),
        "FPKM": fpkm,
        "rounded TPM": (fpkm / fpkm.sum(axis=0) * 1e6).round(),
        "truncated CPM": np.floor(cpm),
        "rounded FPKM": (fpkm / 3).round(),
        "rounded log counts": np.log2(counts + 1).round(),
        "counts cut to a million": np.array(
            [rng.multinomial(10**6, p / p.sum()) for p in counts.T]
        ).T,
        "residuals": counts - counts.mean(axis=1, keepdims=True),
        "lengths": rng.lognormal(7.4, 0.8, (len(cpm), 1)) * rng.lognormal(0, 0.05, cpm.shape),
        "log counts": np.log2(counts + 1),
        "log CPM": np.log2(cpm + 0.01),
        "thousands points": np.where(counts >= 1000, counts / 1000, counts)[counts.max(1) < 1e6],
    }


def frame(values):
    return pd.DataFrame(values, [f"g{row}" for row in range(len(values))], NAMES)


@pytest.mark.parametrize("seed", range(3))
def test_counts_pass_and_normalised_values_do_not(seed):
    causes = {
        "rounded": "rounded",
        "residuals": "residuals",
        "lengths": "gene lengths",
        "CPM": "CPM",
        "TPM": "TPM",
        "FPKM": "FPKM",
        "log": "logarithms",
        "points": "thousands",
    }
    for name, values in scales(seed).items():
        cause = next((causes[word] for word in name.split() if word in causes), None)
        if cause:
            message = refused(dataset, frame(values), SHEET)
            assert cause in message, name
            assert "\n" not in message
        else:
            assert (dataset(frame(values), SHEET).counts == values).all(), name


@pytest.mark.parametrize("seed", range(3))
def test_the_gaussian_family_takes_logarithms_and_nothing_else(seed):
    rng, known = np.random.default_rng(seed), scales(seed)
    intensities = rng.normal(24, 2.5, (300, 1)) + rng.normal(0, 0.5, (300, 6))
    absent = rng.random(intensities.shape) < 0.1
    for values in (
        known["log CPM"],
        known["log counts"],
        np.log2(known["TPM"] + 1),
        np.log10(known["FPKM"] + 1),
        np.where(absent, np.nan, intensities),
        intensities - intensities.mean(axis=1, keepdims=True),
    ):
        read = dataset(frame(values), SHEET, values_are_counts=False).counts
        np.testing.assert_array_equal(read, values)
    for values, remedy in (
        (known["counts"], "leave the option out"),
        (known["shallow counts"], "leave the option out"),
        (known["TPM"], "Take log2"),
        (2**intensities, "Take log2"),
        (2 ** (intensities - 32), "Take log2"),
        (np.where(absent, 0, intensities), "write NA"),
    ):
        assert remedy in refused(dataset, frame(values), SHEET, values_are_counts=False)


def test_rounded_tpm_of_expressed_genes_only():
    tpm = np.hstack([scales(0)["TPM"], scales(0)["TPM"][:, ::-1] * 0.999]).round()
    counts = pd.DataFrame(tpm[tpm.mean(axis=1) > 10]).add_prefix("s").rename("g{}".format)
    assert "rounded" in refused(dataset, counts, pd.DataFrame({"sample": counts.columns}))


def test_a_fault_in_every_column_is_told_once():
    values = scales(0)["counts"]
    values[5] = np.nan
    assert refused(dataset, frame(values), SHEET).count("holds no count") == 1


def test_masigpro_takes_counts_that_are_normalised_already():
    counts, sheet = table(frame(scales(0)["CPM"])), read_sheet(SHEET)
    as_they_are = ProfileSettings(method="masigpro", normalise="none")
    assert (join(counts, sheet, as_they_are).counts == counts.values).all()
    assert "CPM" in refused(join, counts, sheet, ProfileSettings(method="masigpro"))


def test_copied_samples_are_pointed_out():
    values = scales(0)["counts"]
    values[:, 4] = values[:, 1]
    assert "'s1', 's4'" in dataset(frame(values), SHEET).notes[0]
