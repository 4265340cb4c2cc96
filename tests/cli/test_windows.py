"""What Windows' shells leave to the program."""

from pathlib import Path

import pytest

from kairoseq.cli.process import with_wildcards_expanded
from kairoseq.settings.command import quoted


@pytest.mark.usefixtures("in_empty_folder")
def test_wildcards_name_files_and_nothing_else():
    Path("run [1]").mkdir()
    for name in ("b.tsv", "a.tsv", "notes.txt"):
        Path("run [1]", name).touch()
    others = ["--formula", "~ group*time", "--contrast=x=KO:* - WT:*", "none/*.tsv"]
    files = [str(Path("run [1]", name)) for name in ("a.tsv", "b.tsv")]
    assert with_wildcards_expanded(["run [1]/*.tsv", *others]) == [*files, *others]


@pytest.mark.parametrize(
    "word, written",
    [
        (r"--samples=C:\data\s.tsv", r"--samples=C:\data\s.tsv"),
        (r"C:\My data\counts.tsv", r'"C:\My data\counts.tsv"'),
        ("--out=a b\\", '"--out=a b\\\\"'),
        ("--time-order=pre,post", '"--time-order=pre,post"'),
        ("--group=a&b", '"--group=a&b"'),
        ("--group=$(it's)", "'--group=$(it''s)'"),
    ],
)
def test_printed_commands_are_quoted_for_windows(word, written):
    assert quoted(word, windows=True) == written
