"""What is done with a fit. Each step brings its tables, figures and methods sentence."""
