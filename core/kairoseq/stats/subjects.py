"""Each subject's own level."""

import numpy as np

from kairoseq.arrays import Floats, Ints


def subject_means(values: Floats, subject: Ints) -> Floats:
    """For each sample along the last axis, its subject's mean. `subject` never decreases."""
    sizes = np.bincount(subject)
    return (np.add.reduceat(values, np.cumsum(sizes) - sizes, axis=-1) / sizes)[..., subject]
