"""The moderated method's bootstrap replicates: genes drawn under the null, and fitted again."""

from collections.abc import Iterator

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.engines.gls.moderated.effort import blocks_per_replicate
from kairoseq.engines.gls.moderated.mixture import Mixture
from kairoseq.engines.gls.moderated.prior import Posterior
from kairoseq.engines.gls.wald import Wald
from kairoseq.engines.unevenness import BLOCKS_TO_JUDGE_BY, Samples, learn_unevenness
from kairoseq.kernels.lanes import LANES

_FEWEST_BLOCKS = 8
_REPLICATES_IN_STOCK, _FEWEST_IN_STOCK = 4, 256


class Replicates:
    def __init__(self, mixture: Mixture, posterior: Posterior) -> None:
        self._mixture, self._posterior = mixture, posterior
        genes = mixture.genes
        # The null is pooled over genes, so a replicate needs enough of them, not all.
        self._blocks = min(blocks_per_replicate(genes.solver), genes.blocks)
        self._repeats = max(_FEWEST_BLOCKS // genes.blocks, 1)  # of a small panel
        self.genes_each = min(self._blocks * LANES, genes.count) * self._repeats

    def noise(self, blocks: np.ndarray, random: np.random.Generator) -> Floats:
        """For every sample of these blocks' genes, on the scale of √w y."""
        return self._mixture.draw(self._posterior[blocks], blocks, random)

    def null_statistics(self, random: np.random.Generator, wald: Wald) -> Iterator[Floats]:
        genes = self._mixture.genes
        chosen = np.tile(genes.spread(self._blocks, offset=random.random()), self._repeats)
        for part in genes.solver.chunks(len(chosen)):
            blocks = chosen[part]
            weighted = genes.take(blocks)
            weighted[:, genes.solver.samples :] = self.noise(blocks, random)
            yield wald.statistics(self._mixture.refit(weighted, blocks))


class UnevenReplicates(Replicates):
    """Their noise is as uneven as the study's own."""

    def __init__(self, mixture: Mixture, posterior: Posterior, judges: Mask, seed: int) -> None:
        super().__init__(mixture, posterior)
        genes, solver = mixture.genes, mixture.solver
        random = np.random.Generator(np.random.SFC64([seed, 3]))
        blocks = genes.spread(min(BLOCKS_TO_JUDGE_BY, 2 * self._blocks))
        root_weights, residuals = np.split(genes.take(blocks), 2, axis=1)
        residuals *= genes.block(np.where(judges, 1.0, np.nan)[:, None])[blocks]
        samples = Samples(solver.schedule.layout, solver.basis)
        noise = super().noise(blocks, random)
        self.unevenness = learn_unevenness(
            samples, residuals, noise, root_weights, mixture.prior.df, seed
        )
        if self.unevenness.found:
            # Drawing these afresh would add a quarter to each replicate.
            self._stock = max(_REPLICATES_IN_STOCK * self._blocks, _FEWEST_IN_STOCK)
            self._scales = self.unevenness.scales(self._stock, random)

    def noise(self, blocks: np.ndarray, random: np.random.Generator) -> Floats:
        noise = super().noise(blocks, random)
        if not self.unevenness.found:
            return noise
        places = (blocks + random.random(len(blocks))) / self._mixture.genes.blocks
        return self.unevenness.apply(noise, self._scales[(places * self._stock).astype(int)])
