"""A throwaway Galaxy on loopback, with the kairoseq tools and no dependency resolution.

Usage: server.py GALAXY_ENVIRONMENT FOLDER_WITH_KAIROSEQ. Serves until interrupted.
"""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

TOOLS = Path(__file__).resolve().parents[2] / "galaxy_tool"
USER = "tester@example.org"
SECONDS_TO_START = 600
# For uploads, and for the example workflow.
STOCK_TOOLS = "bundled/data_source/upload.xml", "bundled/stats/filtering.xml", "extract_dataset.xml"


@dataclass(frozen=True)
class Server:
    url: str
    admin_key: str
    folder: Path


@contextmanager
def running_galaxy(environment: Path, programs: Path) -> Iterator[Server]:
    """Start Galaxy; afterwards stop it, and delete what it stored."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped before the end."))
    with tempfile.TemporaryDirectory(prefix="galaxy-", ignore_cleanup_errors=True) as name:
        address = f"127.0.0.1:{_free_port()}"
        server = Server(f"http://{address}", secrets.token_hex(16), Path(name))
        log = server.folder / "galaxy.log"
        variables = {
            "VIRTUAL_ENV": str(environment),
            "PATH": os.pathsep.join([str(environment / "bin"), os.environ["PATH"]]),
            "TMPDIR": name,
        }
        configuration = _configure(server, environment, programs)
        with log.open("w") as output:
            process = subprocess.Popen(
                [environment / "bin/galaxy-web", "-c", configuration, "-b", address],
                cwd=server.folder,
                env=os.environ | variables,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        try:
            _wait_for(server, process)
            yield server
        except Exception:
            print("Galaxy's log ends:", *log.read_text().splitlines()[-40:], sep="\n")
            raise
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _configure(server: Server, environment: Path, programs: Path) -> Path:
    folder = server.folder
    stock = next(environment.glob("lib/*/site-packages/galaxy/tools"))
    tools = [*(stock / tool for tool in STOCK_TOOLS), *sorted(TOOLS.glob("kairoseq_*.xml"))]
    entries = "".join(f'<tool file="{tool}"/>' for tool in tools)
    (folder / "tools.xml").write_text(f"<toolbox>{entries}</toolbox>")
    (folder / "tables.xml").write_text("<tables/>")  # the stock tables are fetched from the web
    # Jobs start with a clean environment, and BLAS's settings decide a result's last digits.
    variables = {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")}
    variables["PATH"] = f"$PATH:{programs}"
    job_variables = [{"name": name, "value": value} for name, value in variables.items()]
    settings = {
        "data_dir": str(folder / "data"),
        "managed_config_dir": str(folder),
        "tool_config_file": str(folder / "tools.xml"),
        "tool_data_table_config_path": str(folder / "tables.xml"),
        "conda_auto_init": False,
        "conda_auto_install": False,
        "involucro_auto_init": False,
        "enable_mulled_containers": False,
        "dependency_resolvers": [],
        "enable_celery_tasks": False,
        "bootstrap_admin_api_key": server.admin_key,
        "single_user": USER,
        "expose_dataset_path": True,  # or tests cannot see a job's command
        "log_level": "INFO",
        "job_config": {
            "runners": {
                "local": {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": 2}
            },
            "execution": {
                "default": "local",
                "environments": {"local": {"runner": "local", "env": job_variables}},
            },
        },
    }
    path = folder / "galaxy.yml"
    path.write_text(json.dumps({"galaxy": settings}))
    return path


def _wait_for(server: Server, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + SECONDS_TO_START
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urlopen(f"{server.url}/api/version", timeout=10):
            return
        time.sleep(2)
    raise RuntimeError("Galaxy did not start.")


if __name__ == "__main__":
    paths = (Path(argument).resolve() for argument in sys.argv[1:])
    with suppress(KeyboardInterrupt), running_galaxy(*paths) as galaxy:
        print(f"Galaxy is at {galaxy.url}. Ctrl-C stops it and deletes its data.", flush=True)
        signal.pause()
