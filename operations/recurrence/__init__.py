"""How the delay embedding returns to earlier states, and the components that it is made of."""
