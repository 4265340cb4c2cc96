import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import kairoseq
from kairoseq.cli import execute
from kairoseq.cli.app import app
from kairoseq.settings import RunSettings
from kairoseq.settings.command import command_line, quoted
from kairoseq.settings.inputs import Inputs
from tests.storage.comparing import assert_same_tables, snapshot

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def test_run_gives_the_tables_of_the_api_and_says_what_it_found(study, small_result, capsys):
    assert execute(["run", *study, "--out=out"]) == 0
    assert_same_tables(kairoseq.load("out"), small_result)
    shown, progress = capsys.readouterr()
    for question in small_result.questions.values():
        assert (
            question.text if question.name in small_result.tests else question.direction
        ) in shown
    assert "Writing the tables\n" in progress
    assert "\x1b" not in shown + progress


def test_the_recorded_command_and_the_saved_analysis_both_repeat_a_run(study):
    assert execute(["run", *study, "--method=rmrnaseq", "--seed=7", "--out=first"]) == 0
    first = kairoseq.load("first")
    command = f"{quoted(sys.executable)} -m {first.provenance['command']}"
    subprocess.run(command, shell=True, check=True)
    assert execute(["run", "--config=first/analysis.toml", "--out=again"]) == 0
    assert_same_tables(kairoseq.load("results"), first)
    assert_same_tables(kairoseq.load("again"), first)


def test_flags_override_a_saved_analysis_even_with_a_default_value(study):
    assert execute(["run", *study, "--seed=7", "--fdr=0.2", "--consecutive", "--out=out"]) == 0
    assert execute(["run", "--config=out", "--seed=1", "--no-consecutive", "--out=out"]) == 0
    settings = kairoseq.load("out").settings
    assert (settings.seed, settings.fdr, settings.consecutive) == (1, 0.2, False)


def test_another_method_brings_its_defaults_but_keeps_the_users_choices(study):
    assert execute(["run", *study, "--normalise=median-ratio", "--out=out"]) == 0
    assert execute(["run", "--config=out", "--method=rmrnaseq", "--out=out"]) == 0
    settings = kairoseq.load("out").settings
    assert (settings.normalise, settings.adjust) == ("median-ratio", "storey")


def test_a_saved_analysis_belongs_to_its_command(study, capsys):
    assert execute(["profiles", *study, "--out=out"]) == 0
    assert execute(["check", "--config=out"]) == 0
    assert "profile: " in capsys.readouterr().out
    assert execute(["run", "--config=out", "--out=other"]) == 2
    assert "kairoseq profiles" in capsys.readouterr().err


text = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)


@pytest.mark.skipif(sys.platform == "win32", reason="splits the line as a POSIX shell does")
@given(text, st.lists(text, max_size=2))
@example("none", ["[1, 2]", '{"a": 1}'])
@example("--help", ["-x", "$(touch a); 'b' `c`"])
@example("", ["a=-(KO:6 - WT:6)", "a,b"])
def test_any_text_survives_the_command_line(reference, contrasts):
    settings = RunSettings(reference=reference, contrast=contrasts, min_lfc=0.5, xlsx=True)
    line = command_line(settings, Inputs((Path("-a b.tsv"),), Path("it's.tsv")))
    _, bound, _ = app.parse_args(shlex.split(line)[1:], exit_on_error=False)
    options = {k: v for k, v in bound.kwargs.items() if k not in ("samples", "out")}
    assert RunSettings(**options).model_dump() == settings.model_dump()
    assert (bound.args, bound.kwargs["samples"]) == ((Path("-a b.tsv"),), Path("it's.tsv"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fdr=5"], "--fdr must be less than 1, not '5'"),
        (["--seed=one"], "--seed must be a whole number"),
        (["--method=rmRNAseq"], "Did you mean 'rmrnaseq'?"),
        (["--sed=1"], "--seed"),
        (["--reference=[/bold]"], "[/bold]"),
        (["--config=nowhere.toml"], "nowhere.toml"),
    ],
)
def test_mendable_problems_exit_with_2_and_write_nothing(study, capsys, arguments, message):
    assert execute(["run", *study, "--out=out", *arguments]) == 2
    told = capsys.readouterr().err
    assert message in told
    assert "Traceback" not in told
    assert "pydantic" not in told
    assert snapshot(Path()) == {}


def test_an_occupied_folder_is_refused_before_any_work(study, capsys):
    Path("thesis.txt").write_text("mine")
    assert execute(["run", *study, "--out=."]) == 2
    assert capsys.readouterr().err.startswith("Error: '.' holds files")
    assert snapshot(Path()) == {"thesis.txt": b"mine"}


def test_a_bug_exits_with_1_and_a_traceback(study, capsys, monkeypatch):
    monkeypatch.setattr("kairoseq.analyses.analyse_study", lambda *_: 1 / 0)
    assert execute(["run", *study, "--out=out"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_plot_overwrites_only_a_file_that_it_is_told_to(small_result):
    small_result.save("out")
    gene = small_result.table()["gene_id"].iloc[0]
    Path(f"{gene}.png").write_text("mine")
    assert execute(["plot", "out", gene]) == 0
    assert execute(["plot", "out", gene, "--out=figure.svg"]) == 0
    assert execute(["plot", "out", "no such gene"]) == 2
    assert Path(f"{gene}.png").read_text() == "mine"
    assert Path(f"{gene}-2.png").read_bytes().startswith(b"\x89PNG")
    assert gene in Path("figure.svg").read_text()


def test_simulate_prints_a_command_that_works(capsys):
    assert execute(["simulate", "--genes=100", "--subjects=3", "--out=my study"]) == 0
    command = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert execute([*command[1:], "--report=none", "--bootstraps=10"]) == 0


def test_version(capsys):
    assert execute(["--version"]) == 0
    assert capsys.readouterr().out == f"{kairoseq.__version__}\n"
