"""The default method's covariance steps for one gene at a time, in plain matrices."""

import numpy as np
from scipy.special import gammaln, softmax


def candidates(layout, common):
    """Every covariance of the samples that a gene may have, for subjects in one arm each."""
    same_subject = layout.subject[:, None] == layout.subject
    times = (layout.times - layout.times.min()) / np.ptp(layout.times)
    visits, noise = np.unique(times), np.eye(len(times))
    apart = np.abs(times[:, None] - times)
    apart /= apart[same_subject].max()
    own = 0 if common else 0.15
    passing = [own * noise + (1 - own) * end**apart for end in (0.001, 0.03, 0.2, 0.5)]
    shapes = [[times - pivot] for pivot in (0, visits.mean())]
    if not common:
        centred = (times - visits.mean()) / visits.std()
        shapes += [[centred**2], [centred, centred**2]]
    first = np.unique(times, return_index=True)[1]
    for shape in map(np.array, shapes):
        course = shape.T @ shape / np.mean(np.sum(shape**2, axis=0)[first])
        shares = (0.5, 0.85) if common else (0.2, 0.5, 0.85, 0.97)
        passing += [share * course + (1 - share) * noise for share in shares]
    pool = [s + (1 - s) * noise for s in (0, 0.2, 0.4, 0.6, 0.75, 0.87, 0.95, 0.985)]
    pool += [s + (1 - s) * rest for rest in passing for s in (0, 0.35, 0.7, 0.9)]
    pool = np.array(pool) * same_subject
    if layout.cage is None:
        return pool
    cages = np.multiply.outer(
        [0, 0.06, 0.17, 0.42, 1, 2.5, 6.5, 18], layout.cage[:, None] == layout.cage
    )
    return (pool[:, None] + cages).reshape(-1, *noise.shape)


class Gene:
    """Its weighted design and data, at the samples that it has."""

    def __init__(self, matrix, root_weights, y):
        self.seen = seen = ~np.isnan(y)
        self.x, self.y = (matrix * root_weights[:, None])[seen], (y * root_weights)[seen]
        self.df = len(self.y) - matrix.shape[1]

    def own(self, covariances):
        return covariances[..., self.seen, :][..., self.seen]

    def fit(self, covariance):
        """β, its covariance, and the projection P for which y′Py is the residual sum of squares."""
        precision = np.linalg.inv(self.own(covariance))
        unscaled = np.linalg.inv(self.x.T @ precision @ self.x)
        hat = unscaled @ self.x.T @ precision
        return hat @ self.y, unscaled, precision - precision @ self.x @ hat

    def likelihood_parts(self, pool):
        _, unscaled, projections = self.fit(pool)
        determinants = np.linalg.slogdet(self.own(pool))[1] - np.linalg.slogdet(unscaled)[1]
        return determinants, projections @ self.y @ self.y


def log_joint(determinants, squares, df, shares, scales, prior_df):
    """Of a gene's residuals and each candidate, with the variance integrated out."""
    total = df + prior_df
    return (
        np.log(shares)
        + gammaln(total / 2)
        - gammaln(prior_df / 2)
        + prior_df / 2 * np.log(prior_df * scales)
        - determinants / 2
        - total / 2 * np.log(squares + prior_df * scales)
    )


def hedged(pool, layout, rank):
    """Each candidate, blended with the one whose pairs of a subject's samples are all alike."""
    noise = np.eye(len(layout.subject))
    pairs = (layout.subject[:, None] == layout.subject) - noise
    # A cage's level stays as it is. The first two subjects share a cage, if there are cages.
    others = (layout.subject == 1).argmax()
    same_cage = 0 if layout.cage is None else layout.cage[:, None] == layout.cage
    cages = pool[:, :1, others : others + 1] * same_cage
    average = np.sum((pool - cages) * pairs, axis=(1, 2), keepdims=True) / pairs.sum()
    witnesses = np.maximum(np.bincount(layout.subject) - 2, 1).sum() * (
        1 - rank / len(layout.subject)
    )
    return (witnesses * pool + cages + noise + average * pairs) / (witnesses + 1)


def posterior_mean(gene, pool, layout, shares, scales, prior_df):
    determinants, squares = gene.likelihood_parts(pool)
    probabilities = softmax(log_joint(determinants, squares, gene.df, shares, scales, prior_df))
    variances = (squares + prior_df * scales) / (gene.df + prior_df)
    return np.tensordot(probabilities * variances, hedged(pool, layout, gene.x.shape[1]), 1)


def scoring_step(gene, covariance, layout, rank, distortion):
    """Toward the gene's own covariance between visits, for subjects that were seen at them all."""
    subjects, visits = layout.subject[-1] + 1, len(layout.visits)
    projection = gene.fit(covariance)[2]
    gradient = np.zeros_like(covariance)
    scores = projection @ gene.y
    scale = scores @ gene.y / (len(gene.y) - rank)
    gradient[np.ix_(gene.seen, gene.seen)] = np.outer(scores, scores) / scale - projection
    gradient = np.einsum("sisj->ij", gradient.reshape(subjects, visits, subjects, visits))
    # The first two subjects share a cage, if there are cages.
    within = covariance[:visits, :visits] - covariance[0, visits]
    worth = max(subjects, subjects * (1 - rank / len(covariance)) + 1 / distortion)
    return covariance + np.kron(np.eye(subjects), within @ gradient @ within / worth)


def f_statistic(gene, covariance, hypothesis):
    beta, unscaled, _ = gene.fit(covariance)
    effect = hypothesis @ beta
    return effect @ np.linalg.solve(hypothesis @ unscaled @ hypothesis.T, effect) / len(effect)
