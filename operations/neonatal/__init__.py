"""Measures that neonatal research uses for heart rate and oxygen saturation."""
