"""Models as their papers print them, read from equation files."""
