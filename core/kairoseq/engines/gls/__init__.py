"""Generalised least squares on log values, with correlated samples and a bootstrap."""
