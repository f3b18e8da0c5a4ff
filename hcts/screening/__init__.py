"""Screening of features against an outcome, with honest validation."""
