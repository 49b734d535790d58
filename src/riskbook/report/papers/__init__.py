"""The two papers' tables and figures, rebuilt and scored."""
