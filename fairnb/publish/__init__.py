"""Checks parameters, executes chapters and builds the site. Knows nothing of fairness."""
