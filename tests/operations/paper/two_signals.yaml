headline cross-correlation: [xcorr_max, xcorr_min, xcorr_0s]
