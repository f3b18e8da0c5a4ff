PH_Walker: [raw_PH_Walker_prop_01_w_mean, raw_PH_Walker_biasprop_05_01_w_std, raw_PH_Walker_momentum_10_w_max, raw_PH_Walker_runningvar_15_50_w_ac1]
PH_ForcePotential: [raw_PH_ForcePotential_dblwell_2_01_01_mean]
medoid walker SD ratio, p = 0.9: [raw_PH_Walker_prop_09_sw_stdrat]
headline walker: [raw_PH_Walker_prop_05_w_mean, PH_Walker_prop_05_w_mean]
