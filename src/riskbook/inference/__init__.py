"""Resampling, imputation and pooling."""
