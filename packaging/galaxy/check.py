"""Test the tools and the workflow on a real Galaxy, and hold its tables to the command line's.

Usage, with planemo's Python: check.py GALAXY_ENVIRONMENT FOLDER_WITH_KAIROSEQ
"""

import secrets
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bioblend.galaxy import GalaxyInstance
from server import TOOLS, USER, Server, running_galaxy
from tool_tests import DATA, TOOL_IDS, run_tool_tests, upload

SHEETS = "more_columns.xlsx", "semicolons.csv", "samples.tsv"


def user_key(server: Server) -> str:
    users = GalaxyInstance(server.url, key=server.admin_key).users
    known = [user for user in users.get_users() if user["email"] == USER]
    user = known[0] if known else users.create_local_user("tester", USER, secrets.token_hex(16))
    return users.get_or_create_user_apikey(user["id"])


def run_workflow_tests(server: Server, key: str) -> None:
    command = [
        str(Path(sys.executable).with_name("planemo")),
        "test",
        "--engine=external_galaxy",
        f"--galaxy_url={server.url}",
        f"--galaxy_admin_key={server.admin_key}",
        f"--galaxy_user_key={key}",
        "--no_dependency_resolution",
        "--no_shed_install",
        "--test_output_text=tests.txt",
        *map(str, TOOLS.glob("workflows/*.gxwf.yml")),
    ]
    if subprocess.run(command, cwd=server.folder, check=False).returncode:
        sys.exit((server.folder / "tests.txt").read_text())


def fields(inputs: list[dict]) -> Iterator[dict]:
    for field in inputs:
        yield field
        for holder in [field, *field.get("cases", [])]:
            yield from fields(holder.get("inputs", []))


def check_forms(galaxy: GalaxyInstance, history: str, files: dict[str, dict]) -> None:
    """A sheet can be chosen however Galaxy took it on upload, and no role starts on a column."""
    for tool in TOOL_IDS:
        chosen = {"samples": {"values": [files["samples.tsv"]]}}
        form = galaxy.tools.build(tool, chosen, history_id=history)
        found = {field["name"]: field for field in fields(form["inputs"])}
        if missing := {*SHEETS} - {each["name"] for each in found["samples"]["options"]["hda"]}:
            sys.exit(f"{tool}: cannot be chosen as the sheet: {missing}")
        columns = [field for field in found.values() if field["type"] == "data_column"]
        if not found["time"]["options"] or any(field["value"] for field in columns):
            sys.exit(f"{tool}: the columns are not listed, or a role starts on one.")


def tables_from_galaxy(
    galaxy: GalaxyInstance, history: str, files: dict[str, dict], analysis: str
) -> dict[str, bytes]:
    """What a user gets who picks the files and columns, and leaves the rest of the form alone."""
    form = {"source|matrix": files["counts.tsv"], "samples": files["samples.tsv"]}
    form |= {"sampling|subject": "2", "group": "3", "time": "4"}
    job = galaxy.tools.run_tool(history, f"kairoseq_{analysis}", form)
    galaxy.jobs.wait_for_job(job["jobs"][0]["id"], interval=1)
    datasets = {output["output_name"]: output["id"] for output in job["outputs"]}
    del datasets["report"]
    tables = galaxy.dataset_collections.show_dataset_collection(job["output_collections"][0]["id"])
    datasets |= {each["element_identifier"]: each["object"]["id"] for each in tables["elements"]}
    return {name: galaxy.datasets.download_dataset(id_) for name, id_ in datasets.items()}


def tables_from_command(kairoseq: Path, analysis: str, out: Path) -> dict[str, bytes]:
    files = [f"{DATA}/counts.tsv", f"--samples={DATA}/samples.tsv", f"--out={out}"]
    options = ["--subject=subject", "--group=group", "--time=time", "--report=none", "--quiet"]
    subprocess.run(
        [str(kairoseq), analysis, *files, *options], check=True, stdout=subprocess.DEVNULL
    )
    whole = "summary", "normalised", "clusters", "profiles"
    patterns = "tests/*", "contrasts/*", *(f"{name}.tsv" for name in whole)
    return {path.stem: path.read_bytes() for pattern in patterns for path in out.glob(pattern)}


def main(environment: Path, programs: Path) -> None:
    with running_galaxy(environment, programs) as server:
        galaxy = GalaxyInstance(server.url, key=user_key(server))
        run_tool_tests(server, galaxy)
        run_workflow_tests(server, galaxy.key)
        history = galaxy.histories.create_history("as a user")["id"]
        files = upload(galaxy, history, dict.fromkeys([*SHEETS, "counts.tsv"], "auto"))
        check_forms(galaxy, history, files)
        for analysis in ("run", "profiles"):
            expected = tables_from_command(
                programs / "kairoseq", analysis, server.folder / analysis
            )
            found = tables_from_galaxy(galaxy, history, files, analysis)
            if differing := {name for name, _ in found.items() ^ expected.items()}:
                sys.exit(f"{analysis}: not as from the command line: {sorted(differing)}")
            print(f"{analysis}: all {len(found)} tables are the command line's, byte for byte.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
