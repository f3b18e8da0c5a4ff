MF_AR_arcov: [MF_AR_arcov_2_a2, MF_AR_arcov_2_a3, MF_AR_arcov_2_meane, MF_AR_arcov_2_stde, MF_AR_arcov_2_ac1]
medoid AR-fit Schwarz criterion no. 7: [raw_MF_arfit_1_8_sbc_sbc_7]
MF_GARCHFit: [garch_omega, garch_alpha, garch_beta, garch_likelihood, arch_test_statistic, arch_test_p]
