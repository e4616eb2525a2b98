"""From trained weights to a calibrated bundle."""
