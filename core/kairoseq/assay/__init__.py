"""From a data set to the values that are fitted."""
