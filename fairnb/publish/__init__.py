"""Check parameters, execute notebooks and build the site. This layer knows nothing of fairness."""
