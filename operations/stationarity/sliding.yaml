# Names end in the number of window widths in the series, and the moves that advance a window by its width.
operations:
  - name: StatAv{count}
    call: relative_spread(segment_means(overlapping_segments(z, count, 1)), z)
    about: The SD of the means of {count} equal segments, over that of the series
    grid: {count: [2, 10]}
    keywords: drift
    sets: nicu

  - name: SY_SlidingWindow_{statistic}_s{windows}
    call: relative_spread(statistic(overlapping_segments(z, count, moves)), z)
    about: The SD of a statistic ({statistic}) among sliding windows
    grid:
      statistic: &statistics
        m: segment_means
        s: segment_deviations
        mom3: segment_third_moments
        ac1: segment_autocorrelations
        asymac1: segment_lagged_skews
        ent: segment_value_entropies
        lil: segment_normal_distances
        permen: segment_order_entropies
        specen: segment_spectral_entropies
      windows:
        "2_1": {count: 2, moves: 1}
        "5_1": {count: 5, moves: 1}
        "5_2": {count: 5, moves: 2}
        "5_10": {count: 5, moves: 10}
        "10_1": {count: 10, moves: 1}
        "10_2": {count: 10, moves: 2}
    keywords: segments

  - name: SY_SlidingWindow_{statistic}_ent{count}_1
    call: entropy_across(statistic(overlapping_segments(z, count, 1)))
    about: The entropy of a statistic's distribution ({statistic}) among {count} windows
    grid: {statistic: *statistics, count: [2, 5, 10]}
    keywords: segments

  - name: SY_SlidingWindow_{statistic}_permen{windows}
    call: disorder_across(statistic(overlapping_segments(z, count, moves)))
    about: The permutation entropy of a statistic's course ({statistic}) through sliding windows
    grid:
      statistic: *statistics
      windows: {"5_10": {count: 5, moves: 10}, "10_2": {count: 10, moves: 2}}
    keywords: segments

# The first line repeats StatAv. The costlier statistics are taken only in the windows that hctsa uses.
omit: >
  *_m_s{2,5,10}_1
  *_{ent,lil}_{s,ent}5_* *_{ent,lil}_s10_2 *_{ent,lil}_permen* *_specen_*10_? *_specen_s5_2

sets:
  nicu: SY_SlidingWindow_{m,s}_s5_2
