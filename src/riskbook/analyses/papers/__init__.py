"""What serves both papers: their published values, and how ours score against them."""
