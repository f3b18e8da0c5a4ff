- features: CO_FZCGLSCF_*
  series: ""
  reason: "fixed: hctsa measures the fraction of a lag from the wrong end of the step in which the sign changes"

- features: CO_AutoCorrShape_posDrown_fexpacf_stdres
  series: ""
  reason: "fixed: hctsa takes the residuals from the growing exp(+bx), not from the decay that it fitted"

- features: CO_TranslateShape_*_mode
  series: ""
  reason: "fixed: hctsa gives the rank of the commonest count among those that occur, not the count"

- features: CO_StickAngles_y_tau_n
  series: real_spo2_3
  reason: >-
    All angles are 0 but for an opposite pair 9 apart, so their autocorrelation is exactly 0 up to lag 8.
    The rounding noise of hctsa's Fourier transform makes it negative at lag 1.
