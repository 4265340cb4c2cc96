"""How much less even real noise is than a model's, so that simulated noise can be made as uneven.

A test that leans on a few samples is only as good as the assumption that those are no noisier
than the rest. Two things break it: a group or a visit that varies more in most genes, and single
genes that vary more in one group, visit, subject or sample. Both are measured in the residuals,
against simulated noise that went through the same fit.

Arrays are blocks × samples × lanes, with the blocks in order of expression.
"""

from kairoseq.engines.unevenness.learning import BLOCKS_TO_JUDGE_BY, learn_unevenness
from kairoseq.engines.unevenness.samples import Samples, shows_its_noise, stages_of

__all__ = ["BLOCKS_TO_JUDGE_BY", "Samples", "learn_unevenness", "shows_its_noise", "stages_of"]
