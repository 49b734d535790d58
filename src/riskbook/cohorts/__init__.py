"""Synthetic and public cohorts."""
