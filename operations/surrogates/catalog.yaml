let:
  same_spectrum: phase_surrogates(z, random_draws(n, False))
  variance_curve: target_variances(z, variance_draws(n).references)

operations:
  - name: SD_Surrogates_{lag}_100_{kind}_{probe}
    call: surrogate_standing(probe_surrogates(z, kind, 100, probe, lag))
    about: >-
      How unusual a third moment ({probe}) at lag {lag} is among surrogates of kind {kind},
      which keep the spectrum (1), the spectrum and the values (2), or the values (3)
    grid:
      lag: {1: 1, mi: tau_mi}
      kind:
        1: same_spectrum
        2: adjusted_surrogates(z, random_draws(n, True))
        3: shuffled_surrogates(z, random_orders(n))
      probe: {tc3: three_point, trev: asymmetry}
    keywords: nonlinearity

  - name: SD_SurrogateTest_RP_99_{statistic}
    call: surrogate_verdict(probe_surrogates(z, same_spectrum, 99, probe, 1), two_sided)
    about: >-
      A test against surrogates with the same spectrum, by {statistic}: the automutual information (ami),
      its first minimum (fmmi), the mean cubed step (o3) or the three-point correlation (tc3)
    grid:
      statistic:
        ami: {probe: information, two_sided: False}
        fmmi: {probe: first_minimum, two_sided: False}
        o3: {probe: cubed_step, two_sided: True}
        tc3: {probe: three_point, two_sided: True}
    keywords: nonlinearity

  - name: NL_DVV_3_100_2_50_10_default
    call: describe_target_variances(variance_curve)
    keywords: nonlinearity embedding

  - name: NL_DVV_3_100_2_50_10_default
    call: >-
      contrast_target_variances(variance_curve, refined_surrogates(z, variance_draws(n).shuffles),
      variance_draws(n).references)
    keywords: nonlinearity embedding
