"""What a language model adds to a case: counterargument, goal, explanation and structure."""
