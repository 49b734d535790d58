"""Models of lifelines, scikit-survival and scikit-learn, which are the user's to install."""
