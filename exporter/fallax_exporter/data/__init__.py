"""Public data sets and the corpus, as examples with one set of labels."""
