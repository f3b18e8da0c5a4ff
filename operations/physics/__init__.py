"""Simulated particles that the series drives."""
