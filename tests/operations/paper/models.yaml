MF_AR_arcov: [MF_AR_arcov_2_a2, MF_AR_arcov_2_a3, MF_AR_arcov_2_meane, MF_AR_arcov_2_stde, MF_AR_arcov_2_ac1]
medoid AR-fit Schwarz criterion no. 7: [raw_MF_arfit_1_8_sbc_sbc_7]
MF_GARCHFit: [garch_omega, garch_alpha, garch_beta, garch_likelihood, arch_test_statistic, arch_test_p]

# Two functions of the library, neither of which its driver calls, cannot run:
# - MF_hmm_CompareNStates calls ZG_hmm, which the library never defines. hctsa's version is in the set `hctsa`.
# - MF_ARMA_orders uses a class that statsmodels has removed, and takes the moving-average order from the wrong
#   loop, so that it fits only 5 of its 30 pairs of orders. raw_MF_arfit_1_8_sbc_popt_sbc chooses an order instead.
