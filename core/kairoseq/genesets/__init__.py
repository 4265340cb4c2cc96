"""Gene sets: a score for each sample, its tests, and the sets' overlaps. Arrays in, arrays out."""
