"""Linear and nonlinear dependence of a series on its own past."""
