"""The breast cancer models that ship with riskbook, as `predict`, `validate` and `compare` take them."""
