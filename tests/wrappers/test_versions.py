"""The release number and the dependencies are repeated in files that cannot import them."""

import re
import tomllib

import pytest

from kairoseq.version import __version__

PLACES = [
    ("galaxy_tool/macros.xml", r'name="@TOOL_VERSION@">([^<]+)'),
    ("packaging/conda/meta.yaml", r'set version = "(.+)"'),
    ("nextflow/nextflow.config", r"\bversion = '(.+)'"),
    ("nextflow/modules/**/main.nf", r"/kairoseq:([^']+)"),
    ("nextflow/modules/**/environment.yml", r"kairoseq=(.+)"),
    ("nextflow/modules/**/*.snap", r'"kairoseq",\s+"(.+)"'),
    ("docs/container.md", r"kairoseq:(\d[\d.]*\d)"),
]


@pytest.mark.parametrize(("files", "pattern"), PLACES)
def test_wrappers_name_this_release(project, files, pattern):
    texts = (path.read_text(encoding="utf-8") for path in project.glob(files))
    assert {version for text in texts for version in re.findall(pattern, text)} == {__version__}


def test_the_conda_recipe_has_the_packages_dependencies(project):
    package = tomllib.loads((project / "pyproject.toml").read_text())["project"]
    recipe = (project / "packaging/conda/meta.yaml").read_text().replace("python-isal", "isal")
    run = recipe.partition("  run:\n")[2].partition("\n\n")[0]
    listed = run.replace("matplotlib-base", "matplotlib").replace("    - ", "").replace(" ", "")
    needed = [*package["dependencies"], *package["optional-dependencies"]["anndata"]]
    assert set(listed.split()) == {f"python{package['requires-python']}", *needed}
