"""Genes grouped by the shape of their profile."""

from kairoseq.clustering.differences import Differences
from kairoseq.clustering.tables import Profiles, cluster_genes, cluster_tables

__all__ = ["Differences", "Profiles", "cluster_genes", "cluster_tables"]
