- features: DN_WithinP_median_*
  series: ""
  reason: "fixed: hctsa multiplies the IQR by 1.35, where dividing by it gives a Gaussian's standard deviation"
