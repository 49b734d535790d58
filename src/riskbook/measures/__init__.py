"""Measures of performance: pure functions of an outcome and risks."""
