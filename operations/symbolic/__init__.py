"""Patterns in a series that has been reduced to a few symbols."""
