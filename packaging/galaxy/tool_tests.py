"""Run the tools' own tests with Galaxy's test library, uploading their data only once.

`planemo test` uploads each file again for each test, which takes longer than the tests do.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import requests
from bioblend.galaxy import GalaxyInstance
from galaxy.tool_util.verify import interactor
from server import TOOLS, Server

DATA = TOOLS / "test-data"
TOOL_IDS = [path.stem for path in sorted(TOOLS.glob("kairoseq_*.xml"))]


def upload(galaxy: GalaxyInstance, history: str, kinds: dict[str, str]) -> dict[str, dict]:
    """Put these files in a history, each as its datatype, in one job."""
    elements = [{"src": "files", "name": name, "ext": kind} for name, kind in kinds.items()]
    targets = [{"destination": {"type": "hdas"}, "elements": elements}]
    response = requests.post(
        f"{galaxy.url}/tools/fetch",
        headers={"x-api-key": galaxy.key},
        data={"history_id": history, "targets": json.dumps(targets)},
        files={f"files_{n}|file_data": (DATA / name).read_bytes() for n, name in enumerate(kinds)},
        timeout=600,
    )
    response.raise_for_status()
    galaxy.jobs.wait_for_job(response.json()["jobs"][0]["id"], interval=1)
    return {each["name"]: {"src": "hda", "id": each["id"]} for each in response.json()["outputs"]}


def run_tool_tests(server: Server, galaxy: GalaxyInstance) -> None:
    api = interactor.GalaxyInteractorApi(
        galaxy_url=server.url, master_api_key=server.admin_key, api_key=galaxy.key
    )
    tests = [test for tool in TOOL_IDS for test in api.get_tool_tests(tool)]
    kinds = {name: file["ftype"] for test in tests for name, file in test["required_files"]}
    api.uploads = upload(galaxy, galaxy.histories.create_history("test data")["id"], kinds)

    def passes(test: dict) -> bool:
        tool, index = test["tool_id"], test["test_index"]
        try:
            interactor.verify_tool(tool, api, test_index=index, quiet=True, no_history_cleanup=True)
        except Exception as error:
            print(f"{tool}, test {index + 1} FAILED: {error}", getattr(error, "job_stdio", ""))
            return False
        print(f"{tool}, test {index + 1} passed.", flush=True)
        return True

    with patch.object(interactor, "stage_data_in_history"), ThreadPoolExecutor(2) as pool:
        if failures := [*pool.map(passes, tests)].count(False):
            sys.exit(f"{failures} of {len(tests)} tests failed.")
