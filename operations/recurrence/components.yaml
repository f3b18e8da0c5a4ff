operations:
  - name: NL_EmbedPCA_{lag}_10
    call: principal_components(z, lag, 10)
    grid: {lag: {1: 1, mi: tau_mi}}
    outputs: perc_{1..5}=shares std

  - name: NL_EmbedPCA_ac_3
    call: principal_components(z, tau_ac, 3)
    outputs: perc_{1..2}=shares std

  - name: NL_EmbedPCA_{space}
    call: variance_concentration(principal_components(z, lag, dimension).shares)
    grid: &spaces
      space:
        1_10: {lag: 1, dimension: 10}
        mi_10: {lag: tau_mi, dimension: 10}
        ac_3: {lag: tau_ac, dimension: 3}

  - name: NL_EmbedKernelPCA_{space}_2000
    call: kernel_components(z, lag, dimension, 2000).curved
    about: How the variance of the delay embedding divides among curved axes (kernel PCA)
    grid: *spaces
    outputs: perc_{1..5}=shares std

  - name: NL_EmbedKernelPCA_{space}_2000
    call: variance_concentration(kernel_components(z, lag, dimension, 2000).curved.shares)
    about: How few curved axes (kernel PCA) hold most of the variance of the delay embedding
    grid: *spaces
    outputs: top2 nto50 nto60 nto70 nto80 fb02 fb01 fb001

  - name: NL_EmbedKernelPCA_{space}_2000
    call: curved_against_straight(kernel_components(z, lag, dimension, 2000))
    grid: *spaces

  - name: NL_SSA_{width}
    call: singular_spectrum(z, width)
    grid: {width: [10, 30, 100]}
    outputs: gap{1..5}=gaps sepIdx trend_rho trend_r2 pairperiod wcorr_leadresid

# In three dimensions the smallest share is 1 - top2.
omit: NL_EmbedPCA_ac_3_min

keywords:
  embedding: NL_*
  eigenvalues: NL_*
