- features: WL_cwt_*_SC_h
  series: ""
  reason: "fixed: hctsa has no value if a flat stretch gives a coefficient of zero; here 0 ln 0 is 0"
