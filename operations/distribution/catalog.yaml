operations:
  - name: "{statistic}"
    call: statistic(x)
    grid: {statistic: [mean, standard_deviation, skewness, kurtosis]}
    sets: nicu
