"""Other words for the same argument, from which `balancing` makes new examples."""
