"""Members, growth and recombination of fitted ensembles. This layer knows no files."""
