"""Running chapters and rendering them: the book, reports and sweeps."""
