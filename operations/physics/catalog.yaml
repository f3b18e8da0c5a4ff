operations:
  - name: PH_Walker_{path}
    call: walker_range(path, sort(path), z, sort(z))
    grid: &walks
      path:
        prop_01: proportional_walk(z, 0.1, 0.1)
        prop_05: proportional_walk(z, 0.5, 0.5)
        prop_09: proportional_walk(z, 0.9, 0.9)
        prop_11: proportional_walk(z, 1.1, 1.1)
        biasprop_01_05: proportional_walk(z, 0.1, 0.5)
        biasprop_05_01: proportional_walk(z, 0.5, 0.1)
        momentum_2: momentum_walk(z, 2)
        momentum_5: momentum_walk(z, 5)
        momentum_10: momentum_walk(z, 10)
        runningvar_15_50: rescaled_walk(z, 1.5, 50)
    raw: "*"
    keywords: walker

  - name: PH_Walker_{path}
    call: walker_memory(path, autocorrelation_at(raw, 1), zero_crossing_time(raw))
    grid: *walks
    raw: "*"
    keywords: walker

  - name: PH_Walker_{path}
    call: walker_errors(path, z)
    grid: *walks
    outputs: sw_propcross res_runstest res_ac1 res_swss5_1 swss5_1=res_swss5_1
    raw: "*"
    keywords: walker

  - name: PH_Walker_{path}_sw_ansarib_pval
    call: ansari_bradley_test(sort(path), sort(z)).p
    about: Whether a simulated walker that chases the series has the same spread, by the Ansari-Bradley test
    grid: *walks
    raw: "*"
    keywords: walker

  - name: PH_Walker_{path}_sw_distdiff
    call: density_distance(sort(path), sort(z))
    about: How much the distribution of a simulated walker differs from that of the series which it chases
    grid: *walks
    keywords: walker

  - name: PH_ForcePotential_dblwell_{setting}
    call: driven_particle(z, double_well, width, friction, step)
    grid:
      setting:
        1_02_01: {width: 1, friction: 0.2, step: 0.1}
        1_05_02: {width: 1, friction: 0.5, step: 0.2}
        2_005_02: {width: 2, friction: 0.05, step: 0.2}
        3_001_01: {width: 3, friction: 0.01, step: 0.1}
    keywords: particle

  - name: PH_ForcePotential_dblwell_2_01_01
    call: driven_particle(z, double_well, 2, 0.1, 0.1)
    raw: "* -proppos -pcross -pcrossdown"
    keywords: particle

  - name: PH_ForcePotential_sine_{setting}
    call: driven_particle(z, sine, width, friction, 0.1)
    grid:
      setting:
        05_5_01: {width: 0.5, friction: 5}
        1_2_01: {width: 1, friction: 2}
        1_5_01: {width: 1, friction: 5}
    outputs: mean median std range proppos pcross ac1 ac10 ac50 tau finaldev
    keywords: particle

# In turn: the spelling of swss5_1 that each walker lacks; raw twins that are constant for a positive signal;
# and those that equal the z-scored feature, since a walker with momentum starts on the series.
omit: >
  *_res_swss5_1 -*_momentum_10_res_swss5_1 *_momentum_10_swss5_1
  raw_*prop_*_{w_min,sw_minrat} raw_*{prop,momentum}_*_w_propzcross raw_*_runningvar_*_res_runstest
  raw_*_momentum_*_{w_ac?,w_tau,sw_taudiff,sw_ac1rat,sw_stdrat,sw_propcross,sw_ansarib_pval,res_*,swss5_1}

# On z-scores, the walker's SD is the SD ratio. The paper's library has no distance between densities.
sets:
  nicu: >
    *PH_Walker_* -*_prop_11_* -*_sw_distdiff raw_PH_ForcePotential_*
    -PH_Walker_*_w_std
