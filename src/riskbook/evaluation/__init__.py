"""The engine: a cohort, named models and a plan go in, and their measures come out."""
