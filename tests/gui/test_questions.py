from dataclasses import replace

from kairoseq.errors import Choice, InputError
from kairoseq_gui.state import Draft

REFERENCES = [
    Choice(f"Compare with {name}", {"reference": name}) for name in ("control", "treated")
]


def refuse(progress):
    raise InputError("Which is the reference?", source="design", choices=REFERENCES)


def test_an_answer_in_a_run_sets_its_options_and_runs_again(study):
    study.session.analysis.start(refuse, then=print)
    study.wait(lambda: not study.session.analysis.running)
    notices = study.window.running.notices
    assert notices.messages == [("Which is the reference?", "question")]
    notices.buttons[1].click()
    study.wait(lambda: study.session.outcome)
    assert study.session.outcome.result.design.groups[0] == "treated"
    study.window.data.answers.undo_button.click()
    assert study.session.draft.settings().reference is None


def test_answers_go_with_their_sheet_or_when_a_control_overrules_them(tmp_path):
    draft = replace(Draft().with_options({"fdr": 0.1}), samples=tmp_path / "a.csv")
    answered = draft.with_answer(Choice("Strictly", {"fdr": 0.01}))
    assert answered.with_sheet(tmp_path / "b.csv").settings().fdr == 0.1
    overruled = answered.with_options({"fdr": 0.2})
    assert overruled.with_sheet(tmp_path / "b.csv").settings().fdr == 0.2
