"""The mathematics: a package for each family, with its part of the catalog, over shared primitives."""
