"""How well simple rules forecast the next sample."""
