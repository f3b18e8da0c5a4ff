# Its test is whether one sine explains 30% of the variance; this is the share that the best Fourier sine explains.
DT_IsSeasonal: [spectrum_peak_share]
