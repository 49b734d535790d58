"""Cox, logistic and Poisson fits on arrays."""
