import pandas as pd
import pytest
from PySide6.QtCore import Qt

import kairoseq

TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


@pytest.fixture
def page(study):
    study.window.design.next_button.click()
    study.wait(lambda: study.window.samples.figure.up_to_date)
    return study.window.samples


def test_a_sample_found_in_the_pca_can_be_left_out(study, page, small_study, small_options):
    dots = page.figure.targets.dots[0]
    name = study.session.study.analysed[dots.samples[0]]
    place = study.point(page.figure, dots.pixels[0])
    study.hover(page.figure, place)
    assert name in page.figure.hovered.text and page.figure.hovered.trace
    study.qtbot.mouseClick(page.figure, Qt.MouseButton.LeftButton, pos=place)
    assert page.list.currentItem().text().startswith(name)
    page.list.currentItem().setCheckState(UNTICKED)
    expected = kairoseq.run(small_study.counts, small_study.samples, exclude=name, **small_options)
    pd.testing.assert_frame_equal(study.run().tests["time"], expected.tests["time"])
    assert name not in study.session.study.analysed


def test_a_subject_that_was_left_out_comes_back_a_sample_at_a_time(study, page):
    study.session.set_options(exclude="S1")
    study.settle()
    assert [page.list.item(at).checkState() for at in range(4)] == [UNTICKED] * 3 + [TICKED]
    page.list.item(0).setCheckState(TICKED)
    assert study.session.draft.settings().exclude == ("S1_v2", "S1_v3")


def test_a_subset_is_chosen_value_by_value(study, page):
    for level, visits in (("0", ("0",)), ("6", ("0", "6")), ("0", ("6",)), ("6", ("0", "2", "6"))):
        page.keep_level("time", level)
        study.settle()
        assert page.list.count() == sum(row[3] in visits for row in study.session.sheet.rows)
    assert study.session.draft.settings().subset == ()
