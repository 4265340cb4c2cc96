"""Options that the chosen method would ignore."""

from kairoseq.errors import Choice, InputError
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.command import flag


def refuse_ignored(settings: RunSettings | ProfileSettings) -> None:
    if ignored := settings.ignored_options():
        defaults = {name: type(settings).model_fields[name].default for name in ignored}
        raise InputError(
            *(f"{flag(name)} would have no effect: {why}" for name, why in ignored.items()),
            choices=[Choice("Leave out " + ", ".join(map(flag, ignored)), defaults)],
        )
