- features: PP_Compare_resample_2_1_olbt_{m5,s5}
  series: real_spo2_3
  reason: eight equal values lie at the 5th percentile, and rounding in hctsa's resampling puts some above it
