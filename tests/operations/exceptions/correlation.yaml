- features: CO_FZCGLSCF_*
  series: ""
  reason: "fixed: hctsa measures the fraction of a lag from the wrong end of the step in which the sign changes"
