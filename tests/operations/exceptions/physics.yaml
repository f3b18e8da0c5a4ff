- features: PH_ForcePotential_dblwell_2_005_02_pcross
  series: ar2_long
  reason: the particle is chaotic; z-scoring a rescaled copy gives 59, 60 or 61 crossings, and hctsa has 60
- features: PH_Walker_momentum_2_sw_propcross
  series: real_hr_2
  reason: on a flat stretch the walker's error sinks to rounding; z-scoring a rescaled copy gives either value
