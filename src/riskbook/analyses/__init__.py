"""Whole analyses: a cohort goes in and a result comes out."""
