import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox

from kairoseq.settings import RunSettings
from kairoseq.settings.command import MODELS
from kairoseq.settings.planning import PowerSettings
from kairoseq.settings.validation import choices, validated
from kairoseq_gui.pages.design_form import ADVANCED, SECTIONS, options_under
from kairoseq_gui.widgets.basics import Choice
from kairoseq_gui.widgets.pickers import Files, Ticks
from kairoseq_gui.widgets.settings_form import SettingsForm

FORMS = [(MODELS[key], options_under(at, key)) for key in MODELS for at in (*SECTIONS, ADVANCED)]
FORMS.append((PowerSettings, list(PowerSettings.model_fields)))


def shown(editor):
    if isinstance(editor, Choice | Ticks | Files):
        return editor.value
    if isinstance(editor, QCheckBox):
        return editor.isChecked()
    if isinstance(editor, QSpinBox):
        return None if editor.text() == editor.specialValueText() else editor.value()
    return editor.text() or None


@pytest.mark.parametrize(("model", "names"), FORMS)
def test_an_untouched_form_shows_the_models_defaults_and_choices(qtbot, model, names):
    form = SettingsForm(model, names)
    values = {name: shown(editor) for name, editor in form.editors.items()}
    assert validated(model, {k: v for k, v in values.items() if v is not None}) == model()
    for name, editor in form.editors.items():
        for word in choices(model.model_fields[name].annotation):
            editor.select(word)
            assert editor.value == word


def test_typing_reaches_the_settings_unrounded(qtbot):
    form, options = SettingsForm(RunSettings, options_under(ADVANCED, "run")), {}
    form.edited.connect(options.__setitem__)
    typed = {"fdr": "1e-7", "bootstraps": "250", "time_positions": "0, 0.5, 1"}
    for name, text in typed.items():
        form.editors[name].selectAll()
        qtbot.keyClicks(form.editors[name], text)
    qtbot.keyClick(form.editors["clusters"], Qt.Key.Key_Up)
    form.editors["xlsx"].click()
    form.editors["adjust"].choose("storey")
    assert validated(RunSettings, options) == RunSettings(
        fdr=1e-7, bootstraps=250, time_positions="0,0.5,1", clusters=1, xlsx=True, adjust="storey"
    )


def test_an_emptied_field_returns_to_its_default(qtbot):
    form, options = SettingsForm(RunSettings, ["fdr"]), {}
    form.edited.connect(options.__setitem__)
    form.display({"fdr": 0.2})
    line: QLineEdit = form.editors["fdr"]
    line.selectAll()
    qtbot.keyClick(line, Qt.Key.Key_Delete)
    assert validated(RunSettings, options) == RunSettings()
