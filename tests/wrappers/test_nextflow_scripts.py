"""The modules' scripts and the reader of studies, run by Groovy and bash, without Nextflow."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kairoseq.cli import execute

pytestmark = pytest.mark.skipif(
    not shutil.which("groovy"), reason="needs Groovy, which `make check-nextflow` installs"
)

ANALYSES = ["run", "profiles"]
AWKWARD = "pig's $(exit 1)"
VARIABLES = {
    "meta": {"id": "study"},
    "task": {"cpus": 2, "ext": {"args": "--report=none"}},
    "samplesheet": "sheet",
    "counts": "counts",
    "tx2gene": [],
    "annotation": [],
    "gene_sets": [],
    "subject": AWKWARD,
    "time": 4,
    "group": "group",
}
TYPED_ARGS = """--fdr=0.1 --contrast="a='low dose':6 - b:6" --reference=Crohn's $(id);"""


def source(project, module):
    return (project / "nextflow/modules" / module / "main.nf").read_text(encoding="utf-8")


def block(text, label):
    return re.search(rf"(?ms)^ +{label}:$(.*?)^( +stub:|\}})$", text)[1]


def evaluate(blocks):
    # Debian's launcher does not look for Java on the PATH.
    java_home = {"JAVA_HOME": str(Path(shutil.which("java")).resolve().parents[1])}
    output = subprocess.check_output(
        ["groovy", Path(__file__).with_name("render_blocks.groovy")],
        input=json.dumps(blocks),
        env=java_home | dict(os.environ),
        text=True,
    )
    return json.loads(output)


@pytest.fixture(scope="module")
def rendered(project):
    helpers = (project / "nextflow/subworkflows/shell.nf").read_text()
    code = {
        (analysis, label): block(source(project, f"kairoseq/{analysis}"), label)
        for analysis in ANALYSES
        for label in ("script", "stub")
    }
    split = block(source(project, "local/split_study"), "script")
    code["split"] = "task.ext.args = '--split-by=group'\n" + split
    code["zero"] = "subject = 0; group = ['a', 'b']\n" + code["run", "script"]
    code["args"] = helpers + "words(typed).collect { word -> quoted(word) }.join(' ')"
    variables = VARIABLES | {"params": {"analysis": "run"}, "typed": TYPED_ARGS}
    blocks = [{"code": text, "variables": variables} for text in code.values()]
    return dict(zip(code, evaluate(blocks), strict=True))


@pytest.fixture
def task(project, tmp_path):
    """Runs a script in a folder staged as the modules ask, with names that need quoting."""
    data = project / "nextflow/tests/data"
    for folder in ("_counts", "_sheet"):
        (tmp_path / folder).mkdir()
    (tmp_path / "_counts/my $counts.tsv").symlink_to(data / "counts.tsv")
    sheet = (data / "samples.tsv").read_text().replace("subject", AWKWARD)
    (tmp_path / "_sheet/my; sheet.tsv").write_text(sheet)
    path = [Path(sys.executable).parent, os.environ["PATH"]]
    variables = os.environ | {"PATH": os.pathsep.join(map(str, path))}

    def run(script):
        subprocess.run(["bash", "-Ceuc", script], cwd=tmp_path, env=variables, check=True)
        return tmp_path

    return run


def missing_outputs(project, analysis, folder):
    patterns = re.findall(r'path\("\$\{prefix\}(.*?)"\)', source(project, f"kairoseq/{analysis}"))
    assert len(patterns) > 4
    globs = (re.sub(r"\{.*\}", "*", f"study{pattern}") for pattern in patterns)
    return [pattern for pattern in globs if not list(folder.glob(pattern))]


@pytest.mark.parametrize("analysis", ANALYSES)
def test_a_script_writes_the_command_lines_tables(project, rendered, task, analysis):
    folder = task(rendered[analysis, "script"])
    assert missing_outputs(project, analysis, folder) == ["study/sets/*/*.tsv", "study/report.*"]
    data, expected = project / "nextflow/tests/data", folder / "expected"
    study = [f"{data}/counts.tsv", f"--samples={data}/samples.tsv", f"--out={expected}"]
    roles = ["--subject=subject", "--time=time", "--group=group"]
    assert execute([analysis, *study, *roles, "--report=none", "--quiet"]) == 0
    for table in [*expected.glob("*.tsv"), *expected.glob("*/*.tsv")]:
        written = (folder / "study" / table.relative_to(expected)).read_text()
        assert written.replace(AWKWARD, "subject") == table.read_text()


@pytest.mark.parametrize("analysis", ANALYSES)
def test_a_script_sets_no_option_of_its_own(rendered, analysis):
    flags = set(re.findall(r"--([a-z-]+)", rendered[analysis, "script"]))
    assert flags == {"samples", "subject", "time", "group", "threads", "staged", "out", "report"}


@pytest.mark.parametrize("analysis", ANALYSES)
def test_a_stub_makes_every_output(project, rendered, task, analysis):
    assert missing_outputs(project, analysis, task(rendered[analysis, "stub"])) == []


def test_a_study_is_split_by_the_engine(rendered, task):
    index = json.loads((task(rendered["split"]) / "parts/parts.json").read_text())
    options = [part["options"] for part in index["parts"]]
    assert options == [["--subset=group=control"], ["--subset=group=treated"]]


def test_no_column_is_dropped(rendered):
    assert "--subject='0' --time='4' --group='a' --group='b'" in rendered["zero"]


def test_parameters_are_taken_as_they_were_typed(project):
    code = (project / "nextflow/subworkflows/parameters.nf").read_text()
    given = {"subject": 1, "time": False, "group": "it's", "id": 7, "args": "-x --id 2", "a": None}
    line = r"nextflow run . --subject 01 --time=FALSE --group 0 --group it\'s '--args=-x --id 2'"
    code += "groovy.json.JsonOutput.toJson(asTyped(given, line))"
    (typed,) = evaluate([{"code": code, "variables": {"given": given, "line": line}}])
    texts = {"subject": "01", "time": "FALSE", "group": ["0", "it's"], "id": "7"}
    assert json.loads(typed) == given | texts


def test_further_options_stay_text(rendered):
    words = ["--fdr=0.1", "--contrast=a='low dose':6 - b:6", "--reference=Crohn's", "$(id);"]
    assert shlex.split(rendered["args"]) == words
    assert rendered["args"].endswith(" '$(id);'")


CLEAN = 'id,args,split_by\na,"--covariate=x,y",\nb,,tissue\n'
ROWS = [{"id": "a", "args": "--covariate=x,y"}, {"id": "b", "split_by": "tissue"}]
TABS = "id\targs\tsplit_by\na\t--covariate=x,y\nb\t\ttissue"
SAME = {
    "clean": CLEAN,
    "tabs": TABS,
    "semicolons": TABS.replace("\t", ";"),
    "title": "Our studies,,\n,,\n" + CLEAN,
    "title with a comma": '"Liver, lung and 5" dishes\n\n' + TABS,
    "mark before a quote": '\ufeff"id"' + CLEAN[2:].replace("\n", "\r\n"),
    "header in words": CLEAN.replace("id,args,split_by", "ID,Args,Split by"),
    "empty rows and columns": CLEAN.replace("\n", ",,\n \n,,,\n"),
    "spaces": 'id, args, split_by\na, "--covariate=x,y" ,\nb\u00a0, "", tissue \n',
}
REFUSED = {
    "": "needs a header",
    "name,args\na,\n": "a header that names id",
    "id,args,Args\na,x,y\n": "more than one column headed 'args'",
    "a,x,\nid,args,split_by\nb,y,\n": "looks like a study",
    "id,agrs\na,x\n": "a column headed 'agrs'",
    "id,args\na,--covariate=x,y\n": "'y' under no heading",
    'id,args\na,"x\ny"\n': "unclosed double quote",
    'id,args,split_by\na,--covariate="x,y"\n': "unclosed double quote",
}
DOUBLED = 'id,args\na,"--reference=""low, early"""\n'
DRIVER = """
def error(message) { throw new IllegalArgumentException(message.toString()) }
def outcomes = paths.collect { path ->
    def warnings = []
    log = [warn: { message -> warnings << message }]
    try {
        [rows: readRows(new File(path), ['id', 'args', 'split_by']), warnings: warnings]
    } catch (IllegalArgumentException refusal) {
        [error: refusal.message]
    }
}
groovy.json.JsonOutput.toJson(outcomes)
"""


@pytest.fixture(scope="module")
def outcomes(project, tmp_path_factory):
    texts = [*SAME.values(), *REFUSED, DOUBLED]
    folder = tmp_path_factory.mktemp("lists")
    paths = [folder / f"{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    code = (project / "nextflow/subworkflows/studies.nf").read_text(encoding="utf-8") + DRIVER
    (output,) = evaluate([{"code": code, "variables": {"paths": list(map(str, paths))}}])
    return dict(zip(texts, json.loads(output), strict=True))


@pytest.mark.parametrize("form", SAME)
def test_a_list_is_read_however_it_was_saved(outcomes, form):
    assert outcomes[SAME[form]]["rows"] == ROWS


def test_a_line_above_the_header_is_not_dropped_silently(outcomes):
    (warning,) = outcomes[SAME["title"]]["warnings"]
    assert "Our studies" in warning
    assert outcomes[CLEAN]["warnings"] == []


def test_doubled_quotes_are_quotes(outcomes):
    assert outcomes[DOUBLED]["rows"] == [{"id": "a", "args": '--reference="low, early"'}]


@pytest.mark.parametrize("text", REFUSED)
def test_an_ambiguous_list_is_refused_with_the_cause(outcomes, text):
    assert REFUSED[text] in outcomes[text]["error"]
