# Linear correlation.
let:
  acf_to_zero: autocorrelations(z, tau_ac)

operations:
  - name: AC_{lag}
    call: autocorrelations(z, 40)[lag]
    about: Autocorrelation at lag {lag}
    grid: {lag: 1..40}
    keywords: autocorrelation

  - name: firstZero_acf
    call: level_crossing(acf_to_zero, 0)
    about: Samples until the autocorrelation falls below zero
    keywords: autocorrelation timescale
    sets: nicu

  - name: firstCrossing_1e_acf
    call: level_crossing(acf_to_zero, 0.36787944117144233)
    about: Samples until the autocorrelation falls below 1/e
    keywords: autocorrelation timescale
    sets: nicu

  - name: first{turn}_acf
    call: autocorrelation_turn(acf, turn)
    grid: {turn: {Min: false, Max: true}}
    keywords: autocorrelation timescale
    sets: nicu

sets:
  nicu: AC_{1..25}
