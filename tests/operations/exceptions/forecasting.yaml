- features: FC_LoopLocalSimple_mean_stde_peak{pos,size}
  series: ""
  reason: >-
    fixed: hctsa takes the curve to be falling when its relative change is below 1, which it always is,
    rather than below 0
