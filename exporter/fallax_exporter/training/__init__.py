"""From a recipe to trained PyTorch weights."""
