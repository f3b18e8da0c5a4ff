- features: EN_SampEn_[45]_*_sampen[345] EN_SampEn_[45]_*_meanchsampen *EN_SampEn_4_015_quadSampEn4
  series: ar1 ar2_long hr_decelerations hr_integer noisy_sine random_walk real_hr_1
  reason: no templates match, so sample entropy is NaN where hctsa gives 0, the value of a perfectly regular series
- features: EN_MSE_*_sampen_s[13468] EN_MSE_*_minSampEn
  series: ar1 hr_integer real_hr_4
  reason: no templates match, so sample entropy is NaN where hctsa gives 0, the value of a perfectly regular series
- features: EN_Shannon_*
  series: ""
  reason: "fixed: hctsa sorts the values by the lowest bits of their mantissas, so its cuts are not quantiles"
