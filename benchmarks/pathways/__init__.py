"""Gene sets and shrunken fold changes, on real noise."""
