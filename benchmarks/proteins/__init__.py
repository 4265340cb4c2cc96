"""Values that came normalised, beside limma with duplicateCorrelation."""
