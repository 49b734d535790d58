"""Formulas, fitted models and published models."""
