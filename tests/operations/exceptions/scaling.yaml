- features: SC_FluctAnal_2_dfa_50_1_{2,3}_logi_*
  series: ""
  reason: >-
    fixed: after taking every second or third sample, hctsa keeps a last segment padded with zeros and scales
    longer than what is left; here the thinned series is analysed like any other
