"""What samples tell of later ones, measured by mutual information."""
