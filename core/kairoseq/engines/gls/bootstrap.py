"""The pooled parametric bootstrap."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.method import Method
from kairoseq.engines.gls.null import BINS, EDGES, Null, tally
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.engines.gls.wald import Wald
from kairoseq.parallel import in_order
from kairoseq.progress import NullPreview, Progress
from kairoseq.stats.fdr import adjust

_PREVIEW_BINS = 60
_STATISTICS_PER_TALLY = 250_000  # bounds memory, while the counters are cleared rarely

Preview = Callable[[Ints], Mapping[str, NullPreview]]


def bootstrap(
    method: Method, wald: Wald, options: GlsOptions, progress: Progress, preview: Preview
) -> list[Null]:
    """One null for each of `wald`'s hypotheses. Whole counts add up alike in any order."""

    def replicate(number: int) -> Ints:
        random = np.random.Generator(np.random.SFC64([options.seed, 1, number]))
        counts, waiting = np.zeros((len(wald.sizes), BINS), dtype=np.int64), []
        with np.errstate(all="ignore"):
            for statistics in method.null_statistics(random, wald):
                waiting.append(statistics)
                if len(waiting) * statistics.size > _STATISTICS_PER_TALLY:
                    counts += tally(np.concatenate(waiting))
                    waiting.clear()
        return counts + tally(np.concatenate(waiting)) if waiting else counts

    total = np.zeros((len(wald.sizes), BINS), dtype=np.int64)
    with progress.stage("Bootstrap", options.bootstraps) as stage:
        for counts in in_order(replicate, range(options.bootstraps), options.thread_count):
            total = total + counts
            stage.advance(1, partial(preview, total))
    return [
        Null(counts, int(size), method.tail_df)
        for counts, size in zip(total, wald.sizes, strict=True)
    ]


def preview_test(
    counts: Ints, observed: Floats, size: int, tail_df: float | None, options: GlsOptions
) -> NullPreview:
    null = Null(counts, size, tail_df)
    edges = np.linspace(0, min(null.quantile(0.002), EDGES[-1]), _PREVIEW_BINS + 1)
    adjusted = adjust(null.p_value(observed), options.adjust)
    return NullPreview(
        edges=edges.tolist(),
        null=(-np.diff(null.p_value(edges))).tolist(),
        observed=(np.histogram(observed[np.isfinite(observed)], edges)[0] / len(observed)).tolist(),
        significant=int(np.sum(adjusted <= options.fdr)),
    )
