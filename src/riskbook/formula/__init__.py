"""The language of formulas, conditions and scores: its parser, its expressions, and design matrices."""
