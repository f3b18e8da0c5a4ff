operations:
  - name: NL_d2_{sums}_takens05
    call: over_dimensions(takens_by_dimension(sums, 0.5))
    grid: &sums
      sums:
        1_10_0: correlations_by_dimension(z7, 1, 0)
        ac_10_001: correlations_by_dimension(z7, tau_ac, share_of_length(n, 0.01))
    about: Takens' estimate of the correlation dimension.
    keywords: embedding dimension

  - name: NL_d2_{sums}_takens05mmin
    call: settling(takens_by_dimension(sums, 0.5))
    grid: *sums
    outputs: ri=first goodness stabled linrmserr
    about: How Takens' estimate of the correlation dimension settles.
    keywords: embedding dimension

  - name: NL_d2_{sums}_bend2_{output}dim
    call: over_dimensions(curve_plateaus(local_dimensions(sums).values, 0.001).heights)
    grid: *sums
    outputs: min max mean
    about: The correlation dimension, from the plateau of local slopes.
    keywords: embedding dimension

  - name: NL_d2_{sums}_bend2_meangoodness
    call: mean(curve_plateaus(local_dimensions(sums).values, 0.001).badness)
    grid: *sums
    about: How uneven and short the plateau of the correlation sum's local slopes is.
    keywords: embedding dimension

  - name: NL_d2_{sums}_benmmind2
    call: settling(curve_plateaus(local_dimensions(sums).values, 0.001).heights)
    grid: *sums
    outputs: goodness stabledim=stabled linrmserr
    about: How the correlation dimension from local slopes settles.
    keywords: embedding dimension

  - name: NL_d2_{sums}_{output}
    call: >-
      joint_plateau(local_dimensions(sums),
      settling(curve_plateaus(local_dimensions(sums).values, 0.001).heights).first)
    grid: *sums
    outputs: >-
      benmmind2_logminl=settled d2_logminscr=logminscr d2_logmaxscr=logmaxscr
      d2_logscr=logscr d2_goodness=goodness d2_dimest=dimest d2_dimstd=dimstd
    keywords: embedding dimension

  - name: NL_d2_{sums}_bend2g_{output}dim_fixed
    call: over_dimensions(curve_plateaus(gaussian_dimensions(sums).values, 0.001).heights)
    grid: *sums
    outputs: min max mean
    about: The correlation dimension, from the plateau of local slopes under a Gaussian kernel.
    keywords: embedding dimension

  - name: NL_d2_{sums}_bend2g_meangoodness_fixed
    call: mean(curve_plateaus(gaussian_dimensions(sums).values, 0.001).badness)
    grid: *sums
    about: How uneven and short the plateau of the correlation sum's local slopes under a Gaussian kernel is.
    keywords: embedding dimension

  - name: NL_d2_{sums}_benmmind2g_{output}_fixed
    call: settling(curve_plateaus(gaussian_dimensions(sums).values, 0.001).heights)
    grid: *sums
    outputs: goodness stabledim=stabled linrmserr
    about: How the correlation dimension from local slopes under a Gaussian kernel settles.
    keywords: embedding dimension

  - name: NL_d2_{sums}_{output}_fixed
    call: >-
      joint_plateau(gaussian_dimensions(sums),
      settling(curve_plateaus(gaussian_dimensions(sums).values, 0.001).heights).first)
    grid: *sums
    outputs: >-
      benmmind2g_logminl=settled d2g_logminscr=logminscr d2g_logmaxscr=logmaxscr
      d2g_logscr=logscr d2g_goodness=goodness d2g_dimest=dimest d2g_dimstd=dimstd
    keywords: embedding dimension

  - name: NL_d2_{sums}_slopesh2
    call: settling(curve_plateaus(entropy_gradients(local_entropies(sums)), 0.002).heights)
    grid: *sums
    outputs: ri1=first goodness stabled linrmserr
    about: How the gradient of the correlation entropy settles.
    keywords: embedding predictability

  - name: NL_d2_{sums}_h2{output}goodness
    call: over_dimensions(entropy_shelves(local_entropies(sums)).badness)
    grid: *sums
    outputs: mean best=min
    about: How unclear the plateau of the correlation entropy is.
    keywords: embedding predictability

  - name: NL_d2_{sums}_h2besth2
    call: best_plateau(entropy_shelves(local_entropies(sums)))
    grid: *sums
    about: The correlation entropy, in the dimension with the clearest plateau.
    keywords: embedding predictability

  - name: NL_d2_{sums}_{output}h2
    call: over_dimensions(entropy_shelves(local_entropies(sums)).heights)
    grid: *sums
    outputs: mean median
    about: The correlation entropy.
    keywords: embedding predictability

  - name: NL_d2_{sums}_flatsh2min
    call: settling(entropy_shelves(local_entropies(sums)).heights)
    grid: *sums
    outputs: ri1=first goodness stabled linrmserr
    about: How the correlation entropy settles.
    keywords: embedding predictability
