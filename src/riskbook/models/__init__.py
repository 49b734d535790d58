"""Every kind of model, behind the one `protocol` that the engine knows."""
