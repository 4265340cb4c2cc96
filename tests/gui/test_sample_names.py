from itertools import product

import pytest

from kairoseq_gui.sample_names import parts_of, sheet_of


@pytest.mark.parametrize(
    ("pattern", "levels", "header"),
    [
        ("{}_{}_{}", (["WT", "KO"], ["m1", "m2"], ["0h", "0.5h"]), ("group", "subject", "time")),
        ("{}-{}-{}", (["WT", "KO"], ["m1", "m2"], ["d0", "d7"]), ("group", "subject", "time")),
        ("rna_{}_{}", (["P01", "P02"], ["Day-7", "Day0"]), ("subject", "time")),
        ("{}.{}.{}", (["a", "b"], ["T0", "T1"], ["rep1", "rep2"]), ("group", "time", "replicate")),
        (
            "{}_{}_{}",
            (["WT", "KO_het"], ["m1", "m2"], ["pre", "post"]),
            ("group", "subject", "time"),
        ),
        (
            "{}_{}_{}",
            (["WT", "KO"], ["fed", "fast"], ["1", "2"]),
            ("group", "group 2", "replicate"),
        ),
        ("{}{}", (["P1", "P12"], ["V1", "V2"]), ("subject", "time")),
    ],
)
def test_names_come_apart_into_what_they_were_made_of(pattern, levels, header):
    rows = list(product(*levels))
    names = [pattern.format(*row) for row in rows]
    sheet = sheet_of(names, parts_of(names))
    assert sheet.header == ("sample", *header)
    assert [row[1:] for row in sheet.rows] == rows


def test_names_that_say_nothing_leave_the_roles_to_fill():
    names = ["SRR100", "SRR101", "SRR102"]
    assert sheet_of(names, parts_of(names)).rows[0] == ("SRR100", "", "", "")
