"""The series as a graph, and the topology of its delay embedding."""
