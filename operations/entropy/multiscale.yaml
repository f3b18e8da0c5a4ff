# hctsa averages in a sample entropy of 0, the most regular, wherever no templates match.
operations:
  - name: EN_MSE_2_7_{length}_02_{output}_fixed
    call: multiscale_entropy(entropies_by_scale(z, 2, 7, 3, 0.2), 2, length)
    grid: {length: [2, 3]}
    outputs: >
      sampen_s{2..7}=sampen maxSampEn maxScale minSampEn minScale meanSampEn stdSampEn cvSampEn meanch slope slopeSE
    keywords: regularity multiscale
    sets: nicu

  - name: EN_MSE_1_10_2_015{series}_{output}_fixed
    call: multiscale_entropy(entropies_by_scale(series, 1, 10, 2, 0.15), 1, 2)
    grid:
      series:
        "": z
        _diff1: standardise(differences(raw))
        _rescale_tau: standardise(block_means(z, tau_ac))
    outputs: >
      sampen_s{1..10}=sampen maxSampEn maxScale minSampEn minScale meanSampEn stdSampEn cvSampEn meanch slope slopeSE
    keywords: regularity multiscale

omit: EN_MSE_1_10_2_015_sampen_s1_fixed
