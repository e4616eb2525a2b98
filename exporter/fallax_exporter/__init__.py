"""Data, training, export and evaluation for Fallax models."""
