# Symbols come from raw values, whose ties are exact.
let:
  steps: differences(raw)
  slow: downsample(raw, tau_ac, resampling_filter(1, tau_ac))
  rises: symbols_above(steps, 0)
  above_mean: symbols_above(raw, mean(raw))
  above_median: symbols_above(raw, median(sort(raw)))
  central: symbols_between(raw, quantile(sort(raw), 0.25), quantile(sort(raw), 0.75))

operations:
  - name: SB_MotifTwo_diff_uu
    call: word_shares(rises, 2, fewest=5).pairs[3]
    about: Successive increases, two strict rises in a row
    keywords: motifs

  - name: SB_MotifTwo_diff
    call: word_shares(rises, 2, fewest=5)
    about: &steps Words of steps that rise (u) or do not (d)
    outputs: >
      {d,u}=singles {dd,du,ud}=pairs {d,u}{d,u}{d,u}=triples {d,u}{d,u}{d,u}{d,u}=quadruples h hh hhh hhhh
    keywords: motifs

  - name: SB_MotifTwo_diff_ac
    call: word_shares(symbols_above(differences(slow), 0), 2, fewest=5)
    about: *steps
    outputs: &binary >
      {d,u}=singles {d,u}{d,u}=pairs {d,u}{d,u}{d,u}=triples {d,u}{d,u}{d,u}{d,u}=quadruples h hh hhh hhhh
    keywords: motifs

  - name: SB_MotifTwo_{centre}{series}
    call: word_shares(symbols_above(series, centre), 2, fewest=5)
    about: Words of values that are above the {centre} (u) or not (d)
    grid:
      centre: {mean: mean(series), median: median(sort(series))}
      series: {"": raw, _ac: slow}
    outputs: *binary
    keywords: motifs

  - name: SB_MotifTwo_iqr
    call: word_shares(central, 2, fewest=5)
    about: Words of values that are between the quartiles (u) or not (d)
    outputs: *binary
    keywords: motifs

  - name: SB_MotifThree_quantile{series}
    call: word_shares(quantile_symbols(series, sort(series), 3), 3)
    about: Words of values in the lowest (a), middle (b) or highest (c) third
    grid:
      series: {"": raw, _ac: slow}
    outputs: &ternary >
      {a,b,c}=singles {a,b,c}{a,b,c}=pairs {a,b,c}{a,b,c}{a,b,c}=triples
      {a,b,c}{a,b,c}{a,b,c}{a,b,c}=quadruples h hh hhh hhhh
    keywords: motifs

  - name: SB_MotifThree_diffquant{series}
    call: word_shares(quantile_symbols(series, sort(series), 3), 3)
    about: Words of steps in the lowest (a), middle (b) or highest (c) third
    grid:
      series: {"": steps, _ac: differences(slow)}
    outputs: *ternary
    keywords: motifs

  - call: tied_steps(x)
    keywords: ties resolution

  - name: SB_BinaryStats_{rule}
    call: binary_runs(rule)
    grid:
      rule: {diff: rises, mean: above_mean, median: above_median, iqr: central}
    keywords: runs

  - name: SB_BinaryStats_AR1_{rule}
    call: runs_beyond_memory(series, binary_runs(symbols))
    grid:
      rule:
        diff: {series: steps, symbols: rises}
        mean: {series: raw, symbols: above_mean}
    keywords: runs

  - name: SB_BinaryStretch_lseq{symbol}
    call: longest_even_stretch(above_mean, symbol)
    grid: {symbol: [0, 1]}
    keywords: runs

sets:
  nicu: >
    SB_MotifTwo_* SB_MotifThree_* -*_ac_* -SB_MotifTwo_*_d tied_steps
    SB_BinaryStats_{diff,mean,median,iqr}_* -*norm
