# These are fixed: hctsa averages in a sample entropy of 0, the most regular, wherever no templates match.
let:
  short: entropies_by_scale(z, 2, 7, 3, 0.2)
  steps: standardise(differences(raw))
  slow: standardise(block_means(z, tau_ac))

operations:
  - name: EN_MSE_2_7_{length}_02_{output}_fixed
    call: multiscale_entropy(short, 2, length)
    grid: {length: [2, 3]}
    outputs: sampen_s{2..7}=sampen {max,min}{SampEn,Scale} {mean,std,cv}SampEn meanch
    keywords: regularity multiscale
    sets: nicu

  - name: EN_MSE_1_10_2_015{series}_{output}_fixed
    call: multiscale_entropy(entropies_by_scale(series, 1, 10, 2, 0.15), 1, 2)
    grid:
      series: {"": z, _diff1: steps, _rescale_tau: slow}
    outputs: sampen_s{1..10}=sampen {max,min}{SampEn,Scale} {mean,std,cv}SampEn meanch
    keywords: regularity multiscale

  - name: EN_MSE_{curve}_{output}_fixed
    call: entropy_trend(curve.scales, curve.entropies)
    grid:
      curve:
        2_7_2_02: multiscale_entropy(short, 2, 2)
        2_7_3_02: multiscale_entropy(short, 2, 3)
        1_10_2_015: multiscale_entropy(entropies_by_scale(z, 1, 10, 2, 0.15), 1, 2)
        1_10_2_015_diff1: multiscale_entropy(entropies_by_scale(steps, 1, 10, 2, 0.15), 1, 2)
        1_10_2_015_rescale_tau: multiscale_entropy(entropies_by_scale(slow, 1, 10, 2, 0.15), 1, 2)
    keywords: regularity multiscale

# The plain sample entropy.
omit: EN_MSE_1_10_2_015_sampen_s1_fixed
