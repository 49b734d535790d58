"""A user's result or model, for the terminal, the notebook and the report."""
