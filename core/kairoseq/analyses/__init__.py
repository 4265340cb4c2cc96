"""`run` and `profiles`, each a list of steps over one fit."""
