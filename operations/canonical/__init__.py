"""catch22, the canonical time-series characteristics of Lubba et al., Data Min Knowl Discov 33:1821, 2019."""
