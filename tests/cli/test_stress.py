"""Real processes that are interrupted, killed or starved."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import kairoseq
from tests.storage.comparing import assert_same_tables, snapshot

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits"),
    pytest.mark.usefixtures("in_empty_folder"),
]


def start(*arguments: str, first: str = "pass", stderr=subprocess.PIPE) -> subprocess.Popen:
    program = f"import resource, signal, kairoseq.cli\n{first}\nkairoseq.cli.main()"
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=stderr, text=True)


@pytest.fixture
def earlier(small_result):
    small_result.save("out")
    return snapshot(Path())


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_during_the_bootstrap_spoils_nothing(study, earlier, name, status):
    endless = [word.replace("--bootstraps=10", "--bootstraps=10000") for word in study]
    # A test run in the background of a shell inherits an ignored SIGINT.
    process = start("run", *endless, "--out=out", first="signal.signal(2, signal.SIG_DFL)")
    next(line for line in process.stderr if "bootstrap" in line.lower())
    process.send_signal(getattr(signal, name))
    told = process.communicate(timeout=60)[1]
    assert process.returncode == status
    assert "Traceback" not in told
    assert snapshot(Path()) == earlier


def test_a_write_that_fails_halfway_spoils_nothing(study, earlier):
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))"
    process = start("run", *study, "--out=out", first=limit)
    assert "Could not write 'out'" in process.communicate()[1]
    assert process.returncode == 2
    assert snapshot(Path()) == earlier


def test_too_little_memory_is_said_plainly(earlier):
    limit = "resource.setrlimit(resource.RLIMIT_AS, (700_000_000,) * 2)"
    process = start("simulate", "--genes=200000", "--subjects=60", "--out=out", first=limit)
    assert "not enough memory" in process.communicate()[1]
    assert process.returncode == 137
    assert snapshot(Path()) == earlier


def test_two_runs_into_one_folder_leave_one_whole_result(study, small_result):
    processes = [start("run", *study, "--out=out") for _ in range(2)]
    for process in processes:
        process.communicate()
    assert sorted(process.returncode for process in processes) in ([0, 0], [0, 2])
    assert list(Path().iterdir()) == [Path("out")]
    assert_same_tables(kairoseq.load("out"), small_result)


def test_a_terminal_gets_bars(study, small_result, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    process = start("run", *study, "--out=out", stderr=terminal)
    os.close(terminal)
    drawn = b""
    with (
        os.fdopen(screen, "rb", buffering=0) as output,
        suppress(OSError),
    ):  # its way to say "the end"
        while block := output.read(4096):
            drawn += block
    assert process.wait() == 0
    assert "Writing the tables" in drawn.decode()
    assert "━" in drawn.decode()


def test_a_cap_too_low_for_the_libraries_ends_at_once(study):
    limit = "resource.setrlimit(resource.RLIMIT_AS, (400_000_000,) * 2)"
    process = start("run", *study, "--out=out", first=limit)
    try:
        assert "not enough memory" in process.communicate(timeout=60)[1]
    finally:
        process.kill()
