MD_hrv_classic: [raw_MD_hrv_classic_lfhf, MD_RawHRVMeas_tri10, MD_RawHRVMeas_SD2]
MD_pNN: [MD_pNN_raw_pnn50]
MD_polvar: [raw_MD_PolVar_1_6]
