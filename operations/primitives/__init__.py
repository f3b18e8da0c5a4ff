"""Building blocks that several families share. Conventions follow MATLAB's, as hctsa's values do."""
