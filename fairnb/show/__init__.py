"""Figures, tables and verdict boxes. Knows nothing of fitting."""
