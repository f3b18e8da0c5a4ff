- features: >-
    SP_Summaries_fft_{logarea_?_1,sfm,ylogareatopeak,logstd,logmom3,logac?,logtau,logstatav*,ncross_log_*}
    SP_Summaries_fft_linfitsemilog_* SP_Cepstrum_*
  series: ""
  reason: "fixed: hctsa takes the logarithm of the bin at frequency zero, a rounding error for a series with no mean"
