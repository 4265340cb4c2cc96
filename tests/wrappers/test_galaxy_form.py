"""The Galaxy forms against the settings models. `make check-galaxy` runs the tools themselves."""

import re
from copy import deepcopy
from xml.etree import ElementTree

import pytest

from kairoseq.settings.command import MODELS

SET_BY_THE_TOOL = {"threads", "report", "xlsx", "pseudobulk"}
ALWAYS_REFUSED = {("profiles", "trait")}
TIGHTER_ON_A_SERVER = {"bootstraps": 1000}
FIELDS = [
    (analysis, name)
    for analysis, model in MODELS.items()
    for name in model.model_fields
    if name not in SET_BY_THE_TOOL and (analysis, name) not in ALWAYS_REFUSED
]


def expanded(element, macros, yielded=()):
    """What stands in place of an element once Galaxy has expanded the macros."""
    if element.tag == "yield":
        return deepcopy(list(yielded))
    element[:] = [new for child in element for new in expanded(child, macros, yielded)]
    if element.tag != "expand":
        return [element]
    body = deepcopy(macros.find(f"xml[@name='{element.get('macro')}']"))
    for part in body.iter():
        for token, text in element.items():
            part.attrib = {k: v.replace(f"@{token.upper()}@", text) for k, v in part.items()}
    return expanded(body, macros, element)[0]


@pytest.fixture(scope="module")
def tools(project):
    folder = project / "galaxy_tool"
    macros = ElementTree.parse(folder / "macros.xml").getroot()
    roots = {name: ElementTree.parse(folder / f"kairoseq_{name}.xml").getroot() for name in MODELS}
    for root in roots.values():
        expanded(root, macros)
        root.extend(macros.findall("token"))
    return roots


def flag_of(name):
    return "--" + name.replace("_", "-")


def command_of(tool):
    return "".join(part.text or "" for part in [tool.find("command"), *tool.iter("token")])


def default_of(param):
    match param.get("type"):
        case "select":
            chosen = param.find("option[@selected='true']")
            return None if chosen is None else chosen.get("value")
        case "boolean":
            return param.get("checked") == "true"
        case "integer" | "float":
            return float(param.get("value")) if param.get("value") else None
    return param.get("value") or None


@pytest.mark.parametrize("analysis", MODELS)
def test_the_form_and_the_command_have_the_models_options(tools, analysis):
    flags = {flag_of(name) for own, name in FIELDS if own == analysis} | {"--samples"}
    params = tools[analysis].findall(".//param[@argument]")
    assert {param.get("argument") for param in params} == flags

    command = command_of(tools[analysis])
    for switch in (param for param in params if param.get("type") == "boolean"):
        if default_of(switch):  # turning it off must be said aloud
            assert switch.get("falsevalue") == switch.get("argument").replace("--", "--no-")
        variable = switch.get("argument")[2:].replace("-", "_")
        command = re.sub(rf"\$\w+\.{variable}\b", switch.get("truevalue"), command)
    in_command = set(re.findall(r"--[a-z][a-z\d-]+", command))
    for param in (param for param in params if param.get("type") in ("data", "data_column")):
        name = param.get("argument")[2:]  # the command lists files and columns by name
        in_command |= {f"--{name}"} if re.search(f"'{name.replace('-', '.')}'", command) else set()
    assert in_command == flags | {*map(flag_of, SET_BY_THE_TOOL), "--out", "--quiet"}


@pytest.mark.parametrize(("analysis", "name"), FIELDS)
def test_a_field_has_the_models_default_choices_and_bounds(tools, analysis, name):
    param = tools[analysis].find(f".//param[@argument='{flag_of(name)}']")
    field = MODELS[analysis].model_json_schema()["properties"][name]
    rules = field.get("anyOf", [field])[0]

    default = field["default"]
    assert default_of(param) == ((",".join(default) or None) if type(default) is list else default)
    assert {option.get("value") for option in param.iter("option")} == set(rules.get("enum", ()))
    assert (param.get("type") == "data_column") == (field.get("widget") == "column")
    if param.get("type") in ("data", "data_column"):
        assert (param.get("multiple") == "true") == (rules["type"] == "array")
    assert (param.get("type") == "integer") == (rules["type"] == "integer")
    least = rules.get("minimum", rules.get("exclusiveMinimum"))
    most = TIGHTER_ON_A_SERVER.get(name, rules.get("maximum", rules.get("exclusiveMaximum")))
    assert [param.get(end) and float(param.get(end)) for end in ("min", "max")] == [least, most]


@pytest.mark.parametrize("analysis", MODELS)
def test_typed_text_reaches_the_shell_only_quoted(tools, analysis):
    lines = command_of(tools[analysis]).splitlines()
    shell = "\n".join(line for line in lines if not line.strip().startswith("#"))
    unquoted = re.sub(r"\$\{quote\(.*?\)\}|\$given\(.*?\)", "", shell)
    texts = tools[analysis].findall(".//param[@type='text']")
    names = [text.get("name") or text.get("argument")[2:].replace("-", "_") for text in texts]
    assert "reference" in names
    for name in [*names, "element_identifier", "link", "counts", "text"]:
        assert not re.search(rf"\$[{{\w.]*\b{name}\b", unquoted), name


@pytest.mark.parametrize("analysis", MODELS)
def test_each_column_starts_empty_and_can_be_typed(tools, analysis):
    pickers = tools[analysis].findall(".//param[@type='data_column']")
    assert {(param.get("optional"), param.get("value")) for param in pickers} == {("true", None)}
    typed = tools[analysis].findall("inputs/section[@name='typed']/param")
    assert {flag_of(param.get("name").removeprefix("typed_")) for param in typed} == {
        param.get("argument") for param in pickers
    }


@pytest.mark.parametrize(("analysis", "fields"), [("run", 14), ("profiles", 16)])
def test_the_first_screen_stays_short(tools, analysis, fields):
    inputs = tools[analysis].find("inputs")
    assert {section.get("expanded") for section in inputs.iter("section")} == {"false"}
    paths = "param", "conditional/param", "conditional/when[1]/param"
    assert sum(len(inputs.findall(path)) for path in paths) <= fields


@pytest.mark.parametrize("analysis", MODELS)
def test_the_outputs_are_tables_of_the_command_line(tools, analysis, from_command_line):
    outputs = tools[analysis].findall("outputs/data[@format='tabular']")
    files = {output.get("from_work_dir").removeprefix("results/") for output in outputs}
    assert "clusters.tsv" in files
    assert files - {"rhythms.tsv"} <= {path.name for path in from_command_line[analysis].iterdir()}
