operations:
  - call: value_entropy(sort(x))
    keywords: resolution
    sets: nicu

  - call: energy_entropy(sort(x))
    keywords: energy
    sets: nicu

  - name: EN_CID
    call: stretched_length(z, sort(z))
    raw: "* -CE1_norm"
    keywords: complexity

  # hctsa's cuts are arbitrary samples, since it sorts the values by the lowest bits of their mantissas.
  - name: EN_Shannon_{kinds}_{length}_fixed
    call: block_entropy(raw, sort(raw), kinds, length)
    grid: {kinds: [2, 3], length: [2, 3]}
    keywords: motifs

  - name: EN_Shannon_{kinds}_1t10_{output}_fixed
    call: block_entropies(raw, sort(raw), [kinds], range(1, 11))
    grid: {kinds: 2..4}
    keywords: motifs

  - name: EN_Shannon_2t10_{length}_{output}_fixed
    call: block_entropies(raw, sort(raw), range(2, 11), [length])
    grid: {length: 2..4}
    keywords: motifs

  - name: EN_LZComplexity_{kinds}{series}
    call: lempel_ziv_complexity(rank_symbols(shuffled_order(series, random_permutation(n)), kinds))
    grid:
      kinds: 2..10
      series: {"": raw, _diff: differences(raw)}
    keywords: complexity

  - name: EN_rpde_3_{lag}
    call: recurrence_periods(z, lag, 3, 0.12)
    grid:
      lag: {1: 1, ac: tau_ac}
    keywords: recurrence

  - name: EN_Randomize_{how}_{statistic}{output}
    call: fading(randomising_history(z, how, disturbed_positions(n)), watched, rate, levels_off)
    grid:
      how: [statdist, dyndist, permute]
      statistic:
        xcn1: {watched: xcn1, rate: -0.1, levels_off: false}
        xc1: {watched: xc1, rate: -0.1, levels_off: false}
        ac1: {watched: ac1, rate: -0.2, levels_off: false}
        ac2: {watched: ac2, rate: -0.2, levels_off: false}
        ac3: {watched: ac3, rate: -0.2, levels_off: false}
        ac4: {watched: ac4, rate: -0.4, levels_off: false}
        d1: {watched: d1, rate: -0.2, levels_off: true}
        sampen2_015: {watched: sampen, rate: -0.2, levels_off: true}
        statav5: {watched: statav, rate: -0.1, levels_off: true}
        swss5_1: {watched: swss, rate: -0.1, levels_off: true}
    keywords: randomised

# Curves without a constant, and a change relative to a distance that starts at zero.
omit: EN_Randomize_*_{xc,ac}*fexpc EN_Randomize_*_d1diff

sets:
  nicu: raw_EN_CID_* EN_CID_CE1_norm
