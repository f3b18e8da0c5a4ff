"""Fitted models of the series: autoregressive, hidden Markov and Gaussian-process."""
