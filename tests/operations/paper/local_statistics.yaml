ST_LocalExtrema: [raw_ST_LocalExtrema_l25_meanrat, ST_LocalExtrema_n75_uord]
ST_MomentCorr: [ST_MomentCorr_002_02_mean_std_none_R]
ST_SimpleStats: [ST_SimpleStats_zcross, ST_SimpleStats_maxima]
medoid least local minimum: [raw_ST_LocalExtrema_n100_minabsmin]
