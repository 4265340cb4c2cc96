"""Fitting every gene: arrays and a design in, a `Fit` out."""
