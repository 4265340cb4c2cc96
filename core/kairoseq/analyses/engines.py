"""Which engine fits a study. Each is imported only when it is chosen, since it loads kernels."""

from dataclasses import fields

from kairoseq.design.model import Design
from kairoseq.engines.fit import Engine
from kairoseq.settings import ProfileSettings, RunSettings


def engine_for(design: Design, settings: RunSettings | ProfileSettings) -> Engine:
    if isinstance(settings, ProfileSettings) and settings.method == "masigpro":
        from kairoseq.engines.glm.masigpro import MasigproEngine

        return MasigproEngine(settings.theta, settings.thread_count)
    if isinstance(settings, ProfileSettings) and not design.layout.repeated:
        from kairoseq.engines.glm.quasi import QuasiEngine

        return QuasiEngine(settings.thread_count, settings.seed)
    from kairoseq.engines.gls.fit import GlsEngine
    from kairoseq.engines.gls.options import GlsOptions

    names = [option.name for option in fields(GlsOptions) if hasattr(settings, option.name)]
    return GlsEngine(GlsOptions(**{name: getattr(settings, name) for name in names}))
