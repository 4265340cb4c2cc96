import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import kairoseq
from kairoseq.errors import InputError
from kairoseq.genesets.overlaps import leading_genes, repeated_sets
from kairoseq.report.sets import member_rows, set_findings

GENES, CHANGE = 1500, "time2_vs_time0_in_b_vs_a"
SETS = {
    "up": range(40),
    "most of up": range(10, 45),
    "down": range(50, 90),
    "both": range(100, 160),
    "correlated": range(200, 300),
    "tiny": range(3),
    **{f"null {n}": range(300 + 30 * n, 330 + 30 * n) for n in range(40)},
}
ROLES = {role: role for role in ("subject", "time", "group")}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """At the last visit of group b, sets rise by 0.6, fall by 0.6, or do both by 1."""
    rng = np.random.default_rng(0)
    subject, time = np.divmod(np.arange(36), 3)
    sheet = pd.DataFrame({"sample": [f"s{n}" for n in range(36)], "time": time})
    sheet = sheet.assign(subject=[f"p{n}" for n in subject], group=np.where(subject % 2, "b", "a"))
    change = np.zeros(GENES)
    change[:40], change[50:90], change[100:160] = 0.6, -0.6, np.resize([1, -1], 60)
    values = rng.uniform(6, 10, (GENES, 1)) + rng.normal(0, 0.3, (GENES, 12))[:, subject]
    values += rng.normal(0, 0.25, values.shape) + np.outer(change, (time == 2) & (subject % 2 == 1))
    values[200:300] += rng.normal(0, 0.5, 36)
    names = [f"G{n}" for n in range(GENES)]
    counts = pd.DataFrame(rng.poisson(2**values), names, sheet["sample"].tolist())
    path = tmp_path_factory.mktemp("sets") / "sets.gmt"
    lines = ("\t".join([name, "", *(names[n] for n in rows)]) for name, rows in SETS.items())
    path.write_text("\n".join(lines))
    return counts, sheet, {**ROLES, "gene_sets": path, "bootstraps": 10, "report": "none"}


@pytest.fixture(scope="module")
def result(study):
    counts, sheet, options = study
    return kairoseq.run(counts, sheet, **options)


def test_planted_sets_are_found_and_no_others(result):
    table = result.sets.contrasts[CHANGE].set_index("set")
    called = table[table[["adj.P.Val", "adj.P.Val.mixed"]].min(axis=1) <= 0.01]
    expected = {"up": "up", "most of up": "up", "down": "down", "both": "both"}
    assert called["direction"].to_dict() == expected
    for name, truth in ("up", 0.6), ("down", -0.6):
        assert table.at[name, "logFC"] == pytest.approx(truth, abs=0.1)
        assert set(table.at[name, "leading_genes"].split(", ")) < {f"G{n}" for n in SETS[name]}
    nulls = table[table.index.str.startswith("null")]
    assert ((nulls["CI.L"] < 0) & (nulls["CI.R"] > 0)).mean() >= 0.85
    assert table.at["correlated", "SE"] > 3 * nulls["SE"].max()


def test_every_question_has_a_sorted_table(result):
    assert list(result.sets.tests) == list(result.tests)
    assert list(result.sets.contrasts) == list(result.contrasts)
    for table in (result.sets.tests | result.sets.contrasts).values():
        assert table.columns[0] == "set" and table["P.Value"].is_monotonic_increasing
        assert set(table["set"]) == set(SETS) - {"tiny"}
    assert any("Left out 1 of the 46 gene sets" in note for note in result.warnings)
    assert "45 gene sets from sets.gmt" in result.methods["gene_sets"]


def test_overlapping_sets_read_as_one_finding(result):
    found = set_findings(result, CHANGE).set_index("set")
    assert found["similar"][["up", "down", "both"]].tolist() == [1, 0, 0]
    assert member_rows(result, [2])[0].tolist() == list(SETS["down"])


def test_clusters_name_their_sets_without_a_p_value(result):
    rich, clusters = result.sets.clusters.set_index("set"), result.tables["clusters"]["cluster"]
    best = rich.loc[["down"]].iloc[0]
    own = clusters.index[clusters == best["cluster"]]
    assert best["genes"] == own.isin(SETS["down"]).sum() > 10
    assert best["expected"] == pytest.approx(40 * len(own) / GENES)
    assert list(rich.columns) == ["cluster", "genes", "expected", "fold"]


def test_the_folder_holds_everything(result, tmp_path):
    again = kairoseq.load(result.save(tmp_path / "out")).sets
    assert (tmp_path / "out/sets/tests/interaction.tsv").is_file()
    pd.testing.assert_frame_equal(again.contrasts[CHANGE], result.sets.contrasts[CHANGE])
    pd.testing.assert_frame_equal(again.scores, result.sets.scores, check_index_type=False)
    assert np.array_equal(again.margin, result.sets.margin)
    assert np.array_equal(again.gene_rows, result.sets.gene_rows)


def test_sets_and_row_order_change_no_result(study, result):
    counts, sheet, options = study
    plain = kairoseq.run(counts, sheet, **options | {"gene_sets": ()})
    pd.testing.assert_frame_equal(plain.contrasts[CHANGE], result.contrasts[CHANGE])
    turned = kairoseq.run(counts[::-1], sheet[::-1], **options)
    pd.testing.assert_frame_equal(turned.sets.contrasts[CHANGE], result.sets.contrasts[CHANGE])


@pytest.mark.parametrize("changes", [{}, {"subject": None, "as_is": "subject"}])
def test_profiles_tests_sets_too(study, changes):
    counts, sheet, options = study
    table = kairoseq.profiles(counts, sheet, **options | changes).sets.tests["profile"]
    assert set(table["set"].head(3)) == {"up", "most of up", "down"}


def test_normalised_values_with_gaps(study):
    counts, sheet, options = study
    values = np.log2(counts).mask(np.random.default_rng(1).random(counts.shape) < 0.05)
    values.iloc[0, sheet.index[sheet["time"] == 1]] = np.nan
    result = kairoseq.run(values, sheet, family="gaussian", **options)
    for genes in result.contrasts.values():
        assert genes["logFC.shrunk"].isna().equals(genes["logFC"].isna())
    table = result.sets.contrasts[CHANGE]
    assert set(table["set"][table["adj.P.Val"] < 0.01]) == {"up", "most of up", "down"}


def test_no_set_of_an_allowed_size_is_refused(study):
    counts, sheet, options = study
    with pytest.raises(InputError, match="--min-set-size"):
        kairoseq.run(counts, sheet, min_set_size=500, **options)


def test_shrunken_changes_are_nearer_the_truth(result):
    table = result.contrasts[CHANGE].sort_index()
    assert list(table.columns[-2:]) == ["CI.R", "logFC.shrunk"]
    truth = np.r_[[0.6] * 40, [0] * 10, [-0.6] * 40, [0] * 10, [1, -1] * 30, [0] * (GENES - 160)]
    raw, shrunk = (np.mean((table[name] - truth) ** 2) for name in ("logFC", "logFC.shrunk"))
    assert shrunk < 0.4 * raw


def incidence(*sets):
    return sparse.csr_array([[float(gene in own) for gene in range(20)] for own in sets])


def test_a_chain_of_overlaps_joins_no_strangers():
    members = incidence(range(10), range(5, 15), range(10, 20), range(9))
    assert repeated_sets(members, np.array([1, 1, 1, -1])).tolist() == [-1, 0, -1, -1]


def test_leading_genes_are_on_the_side_of_their_set():
    evidence = np.r_[3, -5, 1, -2, np.ones(16)]
    leaders = leading_genes(incidence(range(4), range(4), range(4)), evidence, np.array([1, -1, 0]))
    assert leaders[:, :4].tolist() == [[0, 2, -1, -1], [1, 3, -1, -1], [1, 0, 3, 2]]


def test_tnf_signalling_follows_exercise(shared):
    data = shared / "data"
    files = (data / "muscle_exercise_t2d" / name for name in ("counts.tsv.gz", "samples.tsv"))
    hallmark = data / "gene_sets" / "hallmark.gmt"
    result = kairoseq.run(*files, gene_sets=hallmark, bootstraps=10, **ROLES)
    for table in result.sets.tests["time"], set_findings(result, "time"):
        assert "HALLMARK_TNFA_SIGNALING_VIA_NFKB" in table["set"].head(3).tolist()
    assert not result.tables["cluster_summary"]["description"].str.contains("T2D|NGT|visit").any()


@pytest.mark.parametrize("name", ["set_heatmap", "set_effects", "set_trajectories", "clusters"])
def test_figures_name_the_planted_sets(result, name):
    from matplotlib.text import Text

    texts = " ".join(text.get_text() for text in result.plot(name).findobj(Text))
    assert "down" in texts and "most of up" not in texts.replace("rich in most of up", "")


def test_genes_that_only_follow_a_trait_are_not_clustered(study):
    counts, sheet, options = study
    titre = sheet["subject"].str[1:].astype(int) * 5 % 12 + 0.5
    counts = counts.copy()
    counts.iloc[-50:] = (counts.iloc[-50:] * 2 ** (titre.to_numpy() / 3)).round().astype(int)
    result = kairoseq.run(counts, sheet.assign(titre=titre), trait="titre", **options)
    assert result.sets.tests["titre"]["set"].iloc[0] == "null 39"
    assert len(result.significant("titre")) >= 50
    assert (result.tables["clusters"].index >= GENES - 50).sum() < 5


def test_a_joint_test_has_the_interval_of_its_largest_difference(result):
    columns = ["logFC", "CI.L", "CI.R"]
    joint, contrast = result.sets.tests["interaction"], result.sets.contrasts[CHANGE]
    assert joint.loc[0, columns].tolist() == pytest.approx(contrast.loc[0, columns].tolist())


@pytest.mark.parametrize("command", [kairoseq.run, kairoseq.profiles])
def test_symbols_reach_every_table(study, tmp_path, command):
    counts, sheet, options = study
    ids = pd.DataFrame({"id": "E" + counts.index, "symbol": counts.index})
    ids.to_csv(tmp_path / "ids.csv", index=False)
    result = command(counts.set_axis(ids["id"]), sheet, annotation=tmp_path / "ids.csv", **options)
    tables = [each for each in (result.tests | result.tables).values() if "gene_id" in each]
    assert len(tables) > 3 and all(each["gene_id"].equals("E" + each["symbol"]) for each in tables)
    assert result.sets.members["genes"][0].startswith("G0, G1, ")
