"""The answer in a few plain sentences. A verdict is passed only where a 95% interval or a test supports it."""
