EN_ApEn: [ApEn1_02]
EN_CID: [raw_EN_CID_CE1, EN_CID_CE1_norm]
EN_PermEn: [EN_PermEn_2_1_normPermEn, EN_PermEn_3_6_normPermEn]
EN_SampEn: [EN_SampEn_2_02_sampen2, EN_SampEn_4_015_sampen3, raw_EN_SampEn_4_03_quadSampEn4]
EN_mse: [EN_MSE_2_7_2_02_sampen_s2_fixed, EN_MSE_2_7_3_02_meanSampEn_fixed]
EN_ShannonEn: [value_entropy]
# Its fifth form, the share of samples above the mean, is SB_MotifTwo_mean_u.
EN_wentropy: [energy_entropy_shannon, energy_entropy_log, energy_entropy_sure, energy_entropy_norm, SB_MotifTwo_mean_u]
