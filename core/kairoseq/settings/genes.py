"""Options that name genes and gather them into sets."""

from kairoseq.settings.fields import Settings


class GeneSettings(Settings):
    """What is known about the genes."""
