"""The three papers' experiments, as `fallax compare` runs them."""
