operations:
  - name: NL_FNN_{lag}_10_005_f5
    call: false_neighbours(z7, lag)
    grid: &lags {lag: {1: 1, ac: tau_ac, mi: tau_mi}}
    outputs: pfnn_{1..10}=shares nHood2_{1..10}=sizes
    keywords: embedding neighbours

  - name: NL_FNN_{lag}_10_005_f5
    call: describe_unfolding(false_neighbours(z7, lag).shares, false_neighbours(z7, lag).sizes)
    grid: *lags
    keywords: embedding neighbours

  - name: NL_FNN_{lag}_10_005_f5_firstunder{share}
    call: unfolding_dimension(false_neighbours(z7, lag).shares, share)
    grid:
      lag: {1: 1, ac: tau_ac, mi: tau_mi}
      share: [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05]
    keywords: embedding neighbours
