- features: MF_GP_Hyperparameters_covMaterniso3_*
  series: ""
  reason: >-
    fixed: hctsa counts one parameter for the Matern function, which has two, so the noise's starting value goes
    to the signal. Its search then often ends far from any optimum, at length scales of 10,000 samples and more
