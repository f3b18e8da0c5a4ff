- features: NL_c1_*
  series: ""
  reason: >-
    fixed: TISEAN divides a sum over its reference points by their number less m - 1, which biases the
    dimension, and draws them with indices that fall outside its array; ours are evenly spaced

- features: NL_LyapSpec_*
  series: >-
    ar2_long hr_decelerations hr_integer random_walk spo2_integer real_hr_2 real_hr_3 real_spo2_1 real_spo2_3
  reason: >-
    In the maximum norm the points k samples before and after a point can be exactly as far from it. Where they
    tie for 30th neighbour (2 to 5 points of these series), we take the earlier and TISEAN's unstable sort either.
    Another choice among them gives the reference's sum of exponents to 4e-7 on each series.

- features: NL_PoincareSection_max_{ac,mi}_{ac1,ac2,tauac}x
  series: real_spo2_2
  reason: All crossings have the same x. hctsa reports the autocorrelation of the rounding error of their mean.

- features: NL_GPCorrSum2_n1_01_40_{20,40}_ac_fnn_{robfit_sigrat,robfitresac1}
  series: hr_integer real_spo2_4
  reason: The correlation sum is constant at all or most radii, so the robust residuals are rounding noise.
