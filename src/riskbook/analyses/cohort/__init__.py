"""`compare`, `validate` and `fit`: from a user's table to a result."""
