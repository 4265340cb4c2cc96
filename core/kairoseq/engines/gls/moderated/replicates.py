"""The moderated method's bootstrap replicates: genes drawn under the null, and fitted again."""

from collections.abc import Iterator

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.moderated.effort import blocks_per_replicate
from kairoseq.engines.gls.moderated.mixture import Mixture
from kairoseq.engines.gls.moderated.prior import Posterior
from kairoseq.engines.gls.wald import Wald
from kairoseq.kernels.lanes import LANES


class Replicates:
    def __init__(self, mixture: Mixture, posterior: Posterior) -> None:
        self._mixture, self._posterior = mixture, posterior
        genes = mixture.genes
        # The null is pooled over genes, so a replicate needs enough of them, not all.
        self._blocks = min(blocks_per_replicate(genes.solver), genes.blocks)
        self.genes_each = min(self._blocks * LANES, genes.count)

    def noise(self, blocks: np.ndarray, random: np.random.Generator) -> Floats:
        """For every sample of these blocks' genes, on the scale of √w y."""
        return self._mixture.draw(self._posterior[blocks], blocks, random)

    def null_statistics(self, random: np.random.Generator, wald: Wald) -> Iterator[Floats]:
        genes = self._mixture.genes
        chosen = genes.spread(self._blocks, offset=random.random())
        for part in genes.solver.chunks(len(chosen)):
            blocks = chosen[part]
            weighted = genes.take(blocks)
            weighted[:, genes.solver.samples :] = self.noise(blocks, random)
            yield wald.statistics(self._mixture.refit(weighted, blocks))
