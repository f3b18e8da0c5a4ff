"""The series split by both time and scale."""
