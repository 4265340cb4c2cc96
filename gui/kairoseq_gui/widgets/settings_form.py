"""A form built from a settings model, which alone knows the types, defaults, bounds and help."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from pydantic import BaseModel
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq_gui.widgets.basics import Choice, label, tooltip, without_mnemonic
from kairoseq_gui.widgets.pickers import Files, Ticks
from kairoseq_gui.wording import HELP, WORDS, title_of, without_flags

AUTOMATIC = "Automatic"
LARGEST_SPIN = 2**31 - 1


class SpinBox(QSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class SettingsForm(QWidget):
    edited = Signal(str, object)  # a field's name and its new value, not yet validated

    def __init__(
        self, model: type[BaseModel], names: Iterable[str], *, explained: bool = False
    ) -> None:
        """Help is in tooltips or, if `explained`, beneath each field."""
        super().__init__()
        self._model = model
        self.editors: dict[str, QWidget] = {}
        self._setters: dict[str, Callable[[Any], object]] = {}
        self._column_menus: dict[Choice, str] = {}  # each with its word for no column
        self._column_lists: list[Ticks] = []
        self._layout = form_layout()
        self.setLayout(self._layout)
        schemas = _schemas(model)
        for name in names:
            self._add(name, schemas[name])
            if explained:
                self._layout.addRow(label(_help(name, schemas[name]), "help", wrap=True))
        self.display({})

    def display(self, options: Mapping[str, Any], columns: Sequence[str] = ()) -> None:
        """Show `options`, and the model's default for each field that they leave out."""
        for menu, unset in self._column_menus.items():
            menu.offer([(unset, None), *((name, name) for name in columns)])
        for ticks in self._column_lists:
            ticks.names = columns
        for name, setter in self._setters.items():
            with QSignalBlocker(self.editors[name]):
                setter(options.get(name, self._model.model_fields[name].default))

    def changed(self, options: Mapping[str, Any]) -> list[str]:
        defaults = {name: self._model.model_fields[name].default for name in self.editors}
        return [
            name
            for name, value in defaults.items()
            if as_text(options.get(name, value)) != as_text(value)
        ]

    def follow_method(self, settings: RunSettings | ProfileSettings) -> None:
        """Say what "Automatic" stands for, and grey out what the method would ignore."""
        values = settings.method_defaults()
        ignored = dict(settings.inapplicable()).keys() - self.changed(settings.model_dump())
        for name, editor in self.editors.items():
            editor.setEnabled(name not in ignored)
            if isinstance(editor, Choice) and editor.itemText(0).startswith(AUTOMATIC):
                editor.setItemText(
                    0, f"{AUTOMATIC}: {values[name]}" if name in values else AUTOMATIC
                )

    def _add(self, name: str, schema: dict[str, Any]) -> None:
        variants = schema.get("anyOf", [schema])
        optional = {"type": "null"} in variants
        schema = schema | variants[0]
        several = schema.get("type") == "array"
        unset = AUTOMATIC if "Default:" in schema["description"] else "None"
        editor: QWidget
        if schema.get("items", schema).get("format") == "path":
            editor = self._picker(name, Files(title_of(name), several))
        elif schema.get("widget") == "column" and several:
            self._column_lists.append(editor := Ticks(title_of(name), unset))
            self._picker(name, editor)
        elif "enum" in schema or schema.get("widget") == "column":
            editor = self._menu(name, schema, unset if optional else "")
        elif schema["type"] == "boolean":
            editor = self._tick_box(name)
        elif schema["type"] == "integer":
            editor = self._spin_box(name, schema, optional)
        else:  # decimals too: a spin box would round them
            editor = self._line(name, unset)
        self.editors[name] = editor
        editor.setAccessibleName(title_of(name))
        editor.setAccessibleDescription(_help(name, schema))
        parts = [editor] if isinstance(editor, QCheckBox) else [label(title_of(name)), editor]
        for part in parts:
            part.setToolTip(tooltip(_help(name, schema)))
        self._layout.addRow(*parts)

    def _picker(self, name: str, picker: Files | Ticks) -> QWidget:
        picker.edited.connect(lambda: self.edited.emit(name, picker.value))
        self._setters[name] = picker.select
        return picker

    def _menu(self, name: str, schema: dict[str, Any], unset: str) -> Choice:
        words = [(WORDS.get((name, word), word), word) for word in schema.get("enum", ())]
        menu = Choice(name, [(unset, None), *words] if unset else words)
        if not words:
            self._column_menus[menu] = unset
        menu.activated.connect(lambda: self.edited.emit(name, menu.value))
        self._setters[name] = menu.select
        return menu

    def _tick_box(self, name: str) -> QCheckBox:
        box = QCheckBox(without_mnemonic(title_of(name)))
        box.toggled.connect(partial(self.edited.emit, name))
        self._setters[name] = box.setChecked
        return box

    def _spin_box(self, name: str, schema: dict[str, Any], optional: bool) -> QSpinBox:
        box = SpinBox()
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        box.setMinimumWidth(80)
        lowest = schema.get("minimum", 0)
        unset = lowest - 1  # one step below the range stands for None
        box.setRange(unset if optional else lowest, schema.get("maximum", LARGEST_SPIN))
        box.setSpecialValueText(AUTOMATIC if optional else "")
        box.valueChanged.connect(lambda new: self.edited.emit(name, None if new == unset else new))

        def show(value: int | None) -> None:
            if (number := unset if value is None else value) != box.value():
                box.setValue(number)

        self._setters[name] = show
        return box

    def _line(self, name: str, unset: str) -> QLineEdit:
        default = self._model.model_fields[name].default
        line = QLineEdit(placeholderText=as_text(default) or unset)
        line.textEdited.connect(lambda text: self.edited.emit(name, text.strip() or default))

        def show(value: Any) -> None:
            if as_text(value) != as_text(line.text().strip() or default) or not line.hasFocus():
                line.setText(as_text(value))

        self._setters[name] = show
        return line


@cache
def _schemas(model: type[BaseModel]) -> dict[str, dict[str, Any]]:
    return model.model_json_schema()["properties"]


def _help(name: str, schema: Mapping[str, Any]) -> str:
    text = HELP.get(name, schema["description"])
    return without_flags(text.replace("; may be repeated", ""))


def form_layout() -> QFormLayout:
    layout = QFormLayout(horizontalSpacing=12, verticalSpacing=7)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
    return layout


def as_text(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(as_text, value))
    return "" if value is None else str(value).removesuffix(".0" if type(value) is float else "")
