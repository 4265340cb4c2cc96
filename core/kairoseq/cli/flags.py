"""A settings model's fields as a command's flags."""

from collections.abc import Callable
from inspect import Parameter as Argument
from inspect import signature
from typing import Annotated, Any, get_origin

from cyclopts import Group, Parameter
from pydantic.fields import FieldInfo

from kairoseq.settings import StudySettings
from kairoseq.settings.fields import Settings
from kairoseq.settings.validation import choices

Command = Callable[..., None]

FILES = Group("Files and output", sort_key=0)
_STUDY = Group("Study", sort_key=1)
_OPTIONS = Group("Options", sort_key=2)


def options_of(*models: type[Settings], only: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Spell out a command's `**options`. It then receives those that were typed, as text.

    Cyclopts could build the model itself, but flags have to be laid over a saved analysis before
    they are checked, and a group called `none` has to stay that word.
    """

    def spell_out(command: Command) -> Command:
        fields: dict[str, list[FieldInfo]] = {}
        for model in models:
            for name, field in model.model_fields.items():
                fields.setdefault(name, []).append(field)
        declared = signature(command)
        *own, _options = declared.parameters.values()
        flags = [
            _flag(name, variants) for name, variants in fields.items() if not only or name in only
        ]
        vars(command)["__signature__"] = declared.replace(parameters=[*own, *flags])
        command.__annotations__ |= {flag.name: flag.annotation for flag in flags}
        return command

    return spell_out


def default_text(field: FieldInfo) -> str:
    """The default as one would type it; nothing for a switch, or where the description tells."""
    if field.default is None or field.default is False:
        return ""
    return ",".join(field.default) if isinstance(field.default, tuple) else str(field.default)


def _flag(name: str, variants: list[FieldInfo]) -> Argument:
    field = variants[0]
    words = dict.fromkeys(word for each in variants for word in choices(each.annotation))
    repeats = get_origin(field.annotation) is tuple
    switch = field.annotation is bool
    parts = [f"[{' | '.join(words)}]"] if words else []
    parts.append(field.description or "")
    if default := default_text(field):
        parts.append(f"Default: {default}.")
    parameter = Parameter(
        help=" ".join(parts),
        group=_STUDY if name in StudySettings.model_fields else _OPTIONS,
        show_default=False,
        metavar="",
    )
    kind: Any = bool if switch else list[str] if repeats else str
    # The default only marks the flag as optional: it is never passed on.
    return Argument(
        name, Argument.KEYWORD_ONLY, default=kind(), annotation=Annotated[kind, parameter]
    )
