"""A document as HTML, Word, plain text or separate files. Nothing here knows any statistics."""
