"""Work that is too large is refused, and work that is abandoned stops."""

import threading

import pytest

from kairoseq.engines.gls import plan, preparation
from kairoseq.errors import InputError
from kairoseq.parallel import checkpoint, in_order
from tests.design.sheets import parallel
from tests.gls.studies import null_counts, run


def test_too_much_work_is_refused_before_fitting_with_a_remedy_that_is_enough(monkeypatch):
    class Admitted(Exception):
        pass

    def admit(_):
        raise Admitted

    monkeypatch.setattr(preparation, "prepare_kernels", admit)
    sheet = parallel(times=range(40), subjects=3)
    counts = null_counts(sheet, 12_000)
    options = {"method": "rmrnaseq", "correlation": "exchangeable"}
    with pytest.raises(InputError, match=r"--method=moderated, or --bootstraps=\d+") as refusal:
        run(sheet, counts, bootstraps=10_000, **options)
    allowed = int(str(refusal.value).split("--bootstraps=")[1].split()[0])
    with pytest.raises(Admitted):
        run(sheet, counts, bootstraps=allowed, **options)


def test_a_shared_schedule_with_too_many_pair_sums_is_whitened_instead(monkeypatch):
    sheet = parallel(times=range(6), subjects=4)
    counts = null_counts(sheet, 300)
    usual = run(sheet, counts).tests["time"]["F"].sort_index()
    monkeypatch.setattr(plan, "MOST_PRODUCTS", 400)
    whitened = run(sheet, counts)
    assert "visit_correlation" not in whitened.diagnostics
    assert usual.corr(whitened.tests["time"]["F"]) > 0.99


def test_a_worker_stops_at_its_next_checkpoint_once_its_result_is_abandoned():
    started, steps = threading.Event(), []

    def work(item):
        if item == 0:
            return started.wait()
        started.set()
        for step in range(500):
            steps.append(step)
            threading.Event().wait(0.01)
            checkpoint()
        return None

    results = in_order(work, range(2), threads=2)
    next(results)
    results.close()
    assert len(steps) < 400
