operations:
  - name: ApEn{length}_{tolerance}
    call: approximate_entropy(z, length, tolerance)
    grid: {length: [1, 2], tolerance: [0.1, 0.2]}
    keywords: regularity

  # Tolerances are in SDs of the series. Only the quadratic entropy depends on its units.
  - name: EN_SampEn_{setting}
    call: sample_entropy_profile(z, longest, share_of_spread(z, tolerance))
    grid:
      setting:
        2_01: {longest: 2, tolerance: 0.1}
        2_02: {longest: 2, tolerance: 0.2}
        3_015: {longest: 3, tolerance: 0.15}
        3_03: {longest: 3, tolerance: 0.3}
        4_015: {longest: 4, tolerance: 0.15}
        4_03: {longest: 4, tolerance: 0.3}
    outputs: sampen{0..4}=sampen quadSampEn{0..4}=quadratic meanchsampen
    raw: quadSampEn*
    keywords: regularity

  - name: EN_SampEn_5_{tolerance}
    call: sample_entropy_profile(z, 5, tolerance)
    grid: {tolerance: [0.05, 0.1, 0.15, 0.2, 0.3]}
    outputs: sampen{0..5}=sampen meanchsampen
    keywords: regularity

  - name: EN_SampEn_5_{tolerance}_diff1
    call: sample_entropy_profile(differences(z), 5, tolerance)
    about: Sample entropy of the steps
    grid: {tolerance: [0.1, 0.2]}
    outputs: sampen{0..5}=sampen meanchsampen
    keywords: regularity

  - name: EN_PermEn_{order}_{lag}
    call: permutation_entropy(raw, order, lag)
    grid:
      order: 2..5
      lag: {1: 1, 2: 2, 3: 3, 4: 4, 5: 5, 6: 6, ac: tau_ac}
    keywords: ordinal

  - name: EN_PermEnComplexity_{order}_{lag}_jsComplexity
    call: statistical_complexity(ordinal_shares(raw, order, lag))
    grid:
      order: 3..5
      lag: {1: 1, 2: 2, ac: tau_ac}
    keywords: ordinal

# Lengths beyond the longest of their call, and raw twins that other calls give too.
omit: >
  *EN_SampEn_2_*n{3,4} *EN_SampEn_3_*n4 raw_EN_SampEn_3_*
  EN_PermEn_{4,5}_{3..6}_*

sets:
  nicu: >
    ApEn1_02 EN_SampEn_{2_02,4_015,4_03}_sampen* raw_EN_SampEn_{2_02,4_015,4_03}_*
    EN_PermEn_{2,3}_{1..6}_normPermEn EN_PermEn_3_{1..6}_permEnLE
