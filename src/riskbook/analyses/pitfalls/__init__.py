"""Simulations with a known truth, in which a measure or a test misleads."""
