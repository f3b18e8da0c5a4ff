let:
  lag: capped_lag(tau_ac, n, 50)

operations:
  - name: SB_TransitionPAlphabet_{curves}_{values}{output}
    call: fit_curve(exponential, curves.sizes, values, 1, -0.2)
    about: The curve a exp(b size) through a statistic of the transition matrix, as the alphabet grows
    grid:
      curves: &curves
        40_1: alphabet_curves(raw, 40)
        20_ac: alphabet_curves(downsample(raw, lag, resampling_filter(1, lag)), 20)
      values:
        meandiagfexp_: curves.meandiag
        maxdiagfexp_: curves.maxdiag
        trfexp_: curves.ondiag
        stdeigfexp_: curves.stdeig
        maxeig_fexp: curves.maxeig
        mineigfexp_: curves.mineig
    outputs: a b r2 rmse
    keywords: transitions

  - name: SB_TransitionPAlphabet_{curves}_trcovfexp
    call: decay_after_jump(curves.sizes, curves.sumdiagcov)
    about: The curve a exp(b size) through the total variance of the transition matrix, as the alphabet grows
    grid: {curves: *curves}
    outputs: a b r2 rmse
    keywords: transitions

  - name: SB_TransitionPAlphabet_{curves}
    call: alphabet_trends(curves)
    grid: {curves: *curves}
    keywords: transitions
