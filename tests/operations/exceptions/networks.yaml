- features: NL_PersistentHomology_*totalPersistenceH0
  series: ""
  reason: "fixed: hctsa adds the lives of the loops (H1) to those of the clusters (H0)"

- features: NW_VisibilityGraph_norm_5000_iqrk
  series: real_hr_1
  reason: >-
    Whole-numbered samples that lie on one line block each other's view. After z-scoring, rounding lets some
    of them through, which gives hctsa's 9 instead of 8.5.
