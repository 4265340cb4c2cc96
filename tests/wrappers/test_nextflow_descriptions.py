"""The schema and the modules' meta.yml against what they describe."""

import json
import re

import jsonschema
import pytest
import yaml


def test_the_schema_has_the_workflows_parameters_and_defaults(project):
    schema = json.loads((project / "nextflow/nextflow_schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    described = {
        name: about.get("default")
        for section in schema["$defs"].values()
        for name, about in section["properties"].items()
    }
    config = (project / "nextflow/nextflow.config").read_text()
    declared = re.search(r"(?ms)^params \{$(.*?)^\}", config)[1]
    assert yaml.safe_load(declared.replace(" = ", ": ")) == described


@pytest.mark.parametrize("analysis", ["run", "profiles"])
def test_meta_yml_has_the_modules_inputs_and_outputs(project, analysis):
    folder = project / "nextflow/modules/kairoseq" / analysis
    meta = yaml.safe_load((folder / "meta.yml").read_text(encoding="utf-8"))
    inputs, outputs = (folder / "main.nf").read_text().split("input:")[1].split("output:")

    described = [name for element in meta["input"][0] for name in element]
    assert re.findall(r"(?:val|path)\((\w+)", inputs) == described
    emitted = re.findall(r"(?:path|eval)\(.(.+).\), emit: (\w+)", outputs)
    assert emitted == [(*channel[0][-1], name) for name, channel in meta["output"].items()]


def test_the_folder_can_be_copied_by_itself(project):
    folder = project / "nextflow"
    for name in ("counts.tsv", "samples.tsv"):
        assert (folder / "tests/data" / name).resolve(strict=True).is_relative_to(folder)


@pytest.mark.parametrize("analysis", ["run", "profiles"])
def test_every_snapshot_has_the_versions_key_that_nf_core_looks_for(project, analysis):
    path = project / "nextflow/modules/kairoseq" / analysis / "tests/main.nf.test.snap"
    for snapshot in json.loads(path.read_text()).values():
        assert "versions_kairoseq" in snapshot["content"][-1]
