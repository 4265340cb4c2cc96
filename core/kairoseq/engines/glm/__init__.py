"""Regressions of independent samples, with deviance tests."""
