"""When, and how often, a series reaches unusual values."""
