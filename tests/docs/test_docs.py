"""The manual, held to the product."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kairoseq
from docs import option_tables
from kairoseq.cli.app import app
from kairoseq.storage.analysis import read_analysis

ROOT = Path(__file__).parents[2]


def page(name: str) -> str:
    return (ROOT / name).read_text(encoding="utf-8")


def code(name: str, language: str) -> str:
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL))


def test_the_option_tables_are_current():
    text = page("docs/options.md")
    assert re.findall(r"<!-- options: (\w+)", text) == list(option_tables.TABLES)
    assert text == option_tables.updated(text), "run: make docs"


def test_every_command_and_public_name_is_in_the_reference():
    expected = [f"`kairoseq {name}" for name in app if not name.startswith("-")]
    expected += [f"`kairoseq.{name}" for name in set(kairoseq.__all__) - {"Result", "__version__"}]
    expected += [f"`{name}" for name in vars(kairoseq.Result) if not name.startswith("_")]
    assert [name for name in expected if name not in page("docs/options.md")] == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
@pytest.mark.parametrize("topic", ["command-line", "tissues", "proteins"])
def test_a_tutorial_runs_and_writes_what_it_says(topic, tmp_path, monkeypatch):
    text, names = page(f"docs/tutorial-{topic}.md"), {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "sh":
            subprocess.run(["bash", "-euo", "pipefail", "-c", block], check=True)
        else:
            exec(block, names)
    mentioned = re.findall(r"`(\w+/[\w./]+)`", text)
    assert mentioned
    assert [file for file in mentioned if not (tmp_path / file).exists()] == []


def test_the_python_tutorial(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code("docs/tutorial-python.md", "python"), {})
    assert "Did you mean 'subject'" in capsys.readouterr().out
    assert (tmp_path / "results/report.html").exists()


def test_the_example_analysis_file_opens(tmp_path):
    (tmp_path / "analysis.toml").write_text(code("docs/outputs.md", "toml"))
    assert read_analysis(tmp_path).settings.covariate == ("sex",)


def test_links_lead_somewhere():
    broken = [
        f"{file.name}: {target}"
        for file in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for target in re.findall(r"\]\(([\w./-]+)[#)]", file.read_text(encoding="utf-8"))
        if not (file.parent / target).exists()
    ]
    assert broken == []


def test_the_release_number_is_the_same_everywhere():
    assert f"\nversion: {kairoseq.__version__}\n" in page("CITATION.cff")
    assert f"\n## {kairoseq.__version__}\n" in page("CHANGELOG.md")
