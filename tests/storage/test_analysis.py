import shutil

import pytest

from kairoseq.errors import InputError
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.inputs import Inputs
from kairoseq.storage.analysis import SavedAnalysis, read_analysis, write_analysis


def project(folder, model=RunSettings) -> SavedAnalysis:
    settings = model(time="3", reference='a "b" \\ é', tx2gene=folder / "map.tsv", fdr=0.1)
    return SavedAnalysis(settings, Inputs((folder / "counts.tsv",), folder / "sheet.tsv"))


@pytest.mark.parametrize("model", [RunSettings, ProfileSettings])
def test_it_finds_its_inputs_when_copied_alone_or_moved_with_them(tmp_path, model):
    home = tmp_path.resolve() / "project"
    saved = project(home, model)
    write_analysis(home / "out/analysis.toml", saved.settings, saved.inputs)
    for path in (*saved.inputs.paths, saved.settings.tx2gene):
        path.touch()
    copy = shutil.copy(home / "out/analysis.toml", home)
    for place in (home / "out", copy):
        opened = read_analysis(place)
        assert (opened.inputs, vars(opened.settings)) == (saved.inputs, vars(saved.settings))
    moved = home.rename(home.with_name("moved"))
    assert read_analysis(moved / "out").inputs == project(moved).inputs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bootstrap = 5", "Did you mean 'bootstraps'"),
        ("fdr = 5", ": fdr must be less than 1"),
        ("format_version = '1'", "must be a number"),
        ("fdr = ", "not a TOML file"),
        ("format_version = 3", "Install a later kairoseq"),
        ("analysis = 'profile'", "Did you mean 'profiles'"),
    ],
)
def test_faults_name_the_file(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=rf"mine\.toml.*{message}"):
        read_analysis(tmp_path / "mine.toml")
