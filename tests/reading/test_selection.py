import numpy as np
import pytest

from kairoseq.errors import InputError
from kairoseq.progress import Progress
from kairoseq.reading import read_parts, subset_of
from kairoseq.settings import StudySettings
from tests.reading.helpers import COUNTS, ROLES, SHEET, dataset, refused, sheet_with, study, write

TISSUES = sheet_with("tissue", ["liver", "Liver", "fat, brown", "skin"])


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"subset": "group=a"}, "12"),
        ({"subset": "GROUP = B"}, "34"),
        ({"subset": "time=6.0"}, "24"),
        ({"subset": "tissue=liver,skin"}, "124"),
        ({"subset": "tissue=fat, brown"}, "3"),
        ({"subset": subset_of("tissue", "fat, brown", "skin")}, "34"),
        ({"subset": ["time=6", "tissue=liver"]}, "2"),
        ({"exclude": "s2"}, "134"),
        ({"exclude": "P2"}, "12"),
        ({"exclude": ["s1", "P2"]}, "2"),
        ({"exclude": "s1, s4"}, "23"),
        ({"exclude": "s1+s4"}, "23"),
        ({"exclude": "tissue=skin"}, "123"),
        ({"subset": "group=a", "exclude": "s4"}, "12"),
    ],
)
def test_a_choice_is_the_same_as_removing_the_rows(tmp_path, options, kept):
    data = study(tmp_path, sheet=TISSUES, subject="subject", **options)
    rows = TISSUES.splitlines(keepends=True)
    edited = study(tmp_path, sheet="".join(rows[int(n)] for n in "0" + kept), subject="subject")
    assert data.samples.equals(edited.samples)
    assert np.array_equal(data.counts, edited.counts)
    assert not any("does not list" in note for note in data.notes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"subset": "liver"}, "COLUMN=VALUE"),
        ({"subset": "tisue=liver"}, "Did you mean 'tissue'"),
        ({"subset": "tissue=liver,skn"}, "no value 'skn'. Did you mean 'skin'"),
        ({"subset": "tissue="}, "no value ''"),
        ({"subset": ["group=a", "group=b"]}, "list them together"),
        ({"exclude": "s9"}, "no sample or subject 's9'"),
        ({"exclude": "s1,s9"}, "no sample or subject 's9'"),
        ({"exclude": ["P1", "P2"]}, "leaves no sample"),
    ],
)
def test_a_choice_that_names_nothing_is_refused(tmp_path, options, cause):
    assert cause in refused(study, tmp_path, sheet=TISSUES, subject="subject", **options)


def test_an_id_of_both_a_sample_and_a_subject_is_a_question(tmp_path):
    counts, sheet = COUNTS.replace("s", ""), SHEET.replace("\ns", "\n").replace("P", "")
    with pytest.raises(InputError) as caught:
        study(tmp_path, counts, sheet, **ROLES, exclude="2")
    kept = [study(tmp_path, counts, sheet, **ROLES, **c.options) for c in caught.value.choices]
    assert ["".join(data.samples.index) for data in kept] == ["134", "12"]


def test_a_subject_numbered_afresh_in_each_group_is_not_one_to_exclude(tmp_path):
    sheet = SHEET.replace("P2", "P1")
    options = {**ROLES, "subject_ids": "per-group", "exclude": "P1"}
    assert "several groups" in refused(study, tmp_path, sheet=sheet, **options)


def test_only_chosen_rows_are_judged_and_under_their_own_numbers(tmp_path):
    sheet = SHEET.replace("s1,P1,0", "lost,P1,").replace("s4,P2", "s4,")
    message = refused(study, tmp_path, sheet=sheet, **ROLES, subset="group=b")
    assert "row 5, column 'subject'" in message
    assert "row 2" not in message


def parts(folder, sheet, column, **options):
    paths = write(folder / "c", COUNTS), write(folder / "s", sheet)
    return read_parts(*paths, StudySettings(**options), column, progress=Progress()), paths


def test_a_part_is_a_subset(tmp_path):
    found, paths = parts(tmp_path, TISSUES, "tissue", exclude="s4")
    assert list(found) == ["liver", "fat, brown"]
    for value, part in found.items():
        alone = dataset(*paths, exclude="s4", subset=subset_of("tissue", value))
        assert part.samples.equals(alone.samples)
        assert part.notes == alone.notes[1:]
        assert np.array_equal(part.counts, alone.counts)


def test_a_faulty_part_does_not_stop_the_others(tmp_path):
    found, _ = parts(tmp_path, SHEET.replace("s4,P2", "s9,P2"), "group", **ROLES)
    assert found["a"].counts.shape == (3, 2)
    assert "row 5: the sample 's9' has no counts" in str(found["b"])
    assert "row 5, column 'group'" in refused(parts, tmp_path, SHEET.replace("6,b", "6,"), "group")
