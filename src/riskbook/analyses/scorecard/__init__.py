"""How the synthetic cohorts score against both papers, and what they assume."""
