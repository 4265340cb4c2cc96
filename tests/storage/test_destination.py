import subprocess
import sys
from pathlib import Path

import pytest

from kairoseq.errors import InputError
from kairoseq.storage.destination import check_destination, replacing_file, replacing_folder
from kairoseq.storage.manifest import write_manifest
from tests.storage.comparing import snapshot

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and permissions")


def fill(new: Path, text: str, name: str = "time.tsv") -> None:
    (new / "tests").mkdir()
    (new / "tests" / name).write_text(text)
    (new / "analysis.toml").write_text("")
    write_manifest(new, {})


@pytest.fixture(params=["beside", "standing inside"])
def earlier(request, tmp_path, monkeypatch) -> Path:
    """An earlier result. The folder that the process stands in is refilled, not renamed."""
    with replacing_folder(tmp_path / "out") as new:
        fill(new, "first")
    if request.param == "standing inside":
        monkeypatch.chdir(tmp_path / "out")
    return tmp_path / "out"


def test_an_earlier_result_is_replaced_whole(earlier):
    (earlier / ".DS_Store").touch()
    (earlier / "analysis.toml").write_text("fdr = 0.1")
    with replacing_folder(earlier) as new:
        fill(new, "second", "group.tsv")
    names = {"", "/run.json", "/analysis.toml", "/tests", "/tests/group.tsv"}
    assert set(snapshot(earlier.parent)) == {f"out{name}" for name in names}
    assert Path.cwd().exists()


@pytest.mark.parametrize("name", ["notes.txt", "tests/mine.tsv", "tests/time.tsv", ".git"])
def test_added_and_edited_files_are_never_overwritten(earlier, name):
    (earlier / name).write_text("fIrst")
    with pytest.raises(InputError, match=f"'{name}'"):
        check_destination(earlier)


@pytest.mark.parametrize("name", ["run.json", "analysis.toml", "fits.tsv"])
def test_someone_elses_files_with_our_names_are_not_taken_for_ours(tmp_path, name):
    (tmp_path / name).write_text('{"format_version": 1}')
    with pytest.raises(InputError, match="will not be overwritten"):
        check_destination(tmp_path)


def test_a_file_added_while_writing_is_kept(earlier):
    with pytest.raises(InputError, match=r"notes\.txt"), replacing_folder(earlier) as new:
        fill(new, "second")
        (earlier / "notes.txt").write_text("mine")
    assert (earlier / "tests/time.tsv").read_text() == "first"
    assert (earlier / "notes.txt").read_text() == "mine"


def test_a_result_that_holds_the_inputs_is_kept(earlier):
    with pytest.raises(InputError, match="would delete the input"):
        check_destination(earlier, [earlier / "tests/time.tsv"])


def test_a_file_in_the_way_is_named(earlier):
    with pytest.raises(InputError, match=r"run\.json' is a file"):
        check_destination(earlier / "run.json" / "below")


@posix
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_loses_nothing(earlier):
    before = snapshot(earlier.parent)
    with pytest.raises(InputError, match="disk is full"), replacing_folder(earlier) as new:
        (new / "fits.tsv").symlink_to("/dev/full")
        (new / "fits.tsv").write_text("second")
    with (
        pytest.raises(InputError, match="disk is full"),
        replacing_file(earlier / "run.json") as new,
    ):
        new.symlink_to("/dev/full")
        new.write_text("second")
    assert snapshot(earlier.parent) == before


@pytest.mark.parametrize("moves", [1, 2])
def test_ctrl_c_between_renames_puts_everything_back(earlier, monkeypatch, moves):
    before, rename, done = snapshot(earlier.parent), Path.rename, []

    def interrupted(source, target):
        done.append(rename(source, target))
        if len(done) == moves:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt), replacing_folder(earlier) as new:
        fill(new, "second")
    assert snapshot(earlier.parent) == before


@posix
def test_the_next_run_clears_up_after_a_killed_one(earlier):
    program = """if True:
        import os, sys
        from kairoseq.storage.destination import replacing_folder
        with replacing_folder(sys.argv[1]) as new:
            (new / "half.tsv").touch()
            os.kill(os.getpid(), 9)
    """
    before = snapshot(earlier.parent)
    assert subprocess.run([sys.executable, "-c", program, earlier]).returncode == -9
    assert before.items() < snapshot(earlier.parent).items()
    with replacing_folder(earlier) as new:
        fill(new, "first")
    assert snapshot(earlier.parent) == before


def test_two_writers_at_once_leave_one_whole_result(earlier):
    with replacing_folder(earlier) as slow:
        fill(slow, "slow")
        with replacing_folder(earlier) as quick:
            fill(quick, "quick", "group.tsv")
    assert snapshot(earlier / "tests") == {"time.tsv": b"slow"}


@posix
def test_a_private_folder_behind_a_link_stays_private_and_linked(earlier):
    earlier.chmod(0o700)
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    with replacing_folder(link) as new:
        fill(new, "second")
    assert link.is_symlink()
    assert (earlier / "tests/time.tsv").read_text() == "second"
    assert earlier.stat().st_mode & 0o777 == 0o700
