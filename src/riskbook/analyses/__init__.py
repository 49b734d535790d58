"""The book's studies: each paper's synthetic cohorts, tables and figures."""
