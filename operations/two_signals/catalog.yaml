let:
  first: zscore_with_zero_gaps(x_grid)
  second: zscore_with_zero_gaps(y_grid)
  correlations: cross_correlations(first, second, period, reach=30)

operations:
  - name: xcorr
    call: correlation_extremes(correlations, period)
    sets: nicu
