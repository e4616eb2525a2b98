"""The veracity network of the `thread` bundle, and the paper's experiments."""
