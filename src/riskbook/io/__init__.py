"""Users' files and tables, checked once and turned into clean arrays."""
