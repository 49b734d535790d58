"""From executed chapters to editions, pages, plain notebooks and the PDF."""
