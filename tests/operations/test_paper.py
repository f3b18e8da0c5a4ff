"""`nicu` holds the whole library of Niestroy et al., npj Digital Medicine 5:6, 2022.

The files in paper/ name the features that stand for each of its algorithms and medoids.
"""

from pathlib import Path

import numpy as np
import pytest
import yaml

import hcts
from hcts.catalog.patterns import expanded
from hcts.simulation import simulated_windows

# The modules of the Operations folder of fairscape/hctsa-py.
ALGORITHMS = """
    CO_AutoCorr CO_Embed2_Basic CO_FirstMin CO_FirstZero CO_NonlinearAuto CO_RM_AMInformation CO_f1ecac
    CO_fzcgls CO_glscf CO_tc3 CO_trev DK_crinkle DK_lagembed DK_theilerQ DK_timerev DN_Burstiness
    DN_CompareKSFit DN_Cumulants DN_CustomSkewness DN_FitKernalSmooth DN_Fit_mle DN_HighLowMu DN_IQR DN_Mean
    DN_Median DN_MinMax DN_Mode DN_Moments DN_ObsCount DN_OutlierInclude DN_OutlierTest DN_ProportionValues
    DN_Quantile DN_Range DN_RemovePoints DN_STD DN_Spread DN_TrimmedMean DN_Unique DN_Withinp DN_cv
    DN_nlogL_norm DN_pleft DT_IsSeasonal EN_ApEn EN_CID EN_DistributionEntropy EN_PermEn EN_SampEn
    EN_ShannonEn EN_mse EN_wentropy EX_MovingThreshold FC_Suprise IN_AutoMutualInfo MD_hrv_classic MD_pNN
    MD_polvar MF_ARMA_orders MF_AR_arcov MF_GARCHFit MF_hmm_CompareNStates NL_BoxCorrDim PH_ForcePotential
    PH_Walker SB_BinaryMethod SB_MotifThree SB_MotifTwo SB_TransitionMatrix SC_DFA SC_HurstExp ST_LocalExtrema
    ST_MomentCorr ST_SimpleStats SY_DriftingMean SY_DynWin SY_LocalGlobal SY_PeriodVital SY_RangeEvolve
    SY_SlidingWindow SY_SpreadRandomLocal SY_StatAv SY_StdNthDer SY_Trend dfa
""".split()  # noqa: SIM905

# These have no place in `nicu`. Each is given with the nearest thing in the catalog.
LEFT_OUT = {
    "DN_ObsCount": "length",  # constant on complete windows
    "DN_ProportionValues": "DN_ProportionValues_*",  # constant on positive signals
    "MF_ARMA_orders": "raw_MF_arfit_1_8_sbc_popt_sbc",  # needs a class that statsmodels has removed
    "MF_hmm_CompareNStates": "MF_hmm_CompareNStates_*",  # calls a function that the library never defines
    "NL_BoxCorrDim": "NL_BoxCorrDim_*",  # its body is empty
}

MEDOIDS = {
    "HR": [
        "tc3 denominator, lag 1",
        "cubed coefficient of variation",
        "99th percentile",
        "least local minimum",
        "skewness",
        "transition-matrix covariance trace, 2 symbols, lag 3",
        "4-word entropy of 3 symbols, on values",
        "4-word entropy of 3 symbols, on differences",
        "AR-fit Schwarz criterion no. 7",
        "SD of the 17th difference",
    ],
    "SpO2": [
        "walker SD ratio, p = 0.9",
        "tc3 denominator, lag 1",
        "least local minimum",
        "mean without the lowest 20%",
        "least transition eigenvalue, 2 symbols, lag 2",
        "AR-fit Schwarz criterion no. 7",
        "autocorrelation at lag 4",
        "3-word entropy of differences",
        "high-to-low transition share",
        "in-IQR run statistic",
    ],
}

HEADLINES = [
    "successive increases",
    "share of tied steps",
    "moving threshold",
    "surprise",
    "walker",
    "cross-correlation",
]

# One output at every point of the grids in the library's driver, new_run_algos.py.
GRIDS = [
    "AC_{1..25}",
    "raw_CO_GLSCF_{1..4}_{1..4}_tau",
    "raw_CO_TC3_{ac,1,2,5,25,50}_raw",
    "raw_CO_trev_{ac,1,2,5,25,50}_num",
    "raw_AC_nl_{123,2_3_4_5_abs,1_5_10}",
    "raw_CO_Embed2_Basic_{1..5,tau}_updiag01",
    "CO_Embed2_Basic_{1..5,tau}_incircle_1",
    "CO_RM_AMInformation_{1..15}",
    "DN_WithinP_{10,20}",
    "DN_Moments_raw_{3..6}",
    "{median,raw_DN_Quantile_75,raw_quantile_90,raw_quantile_95,raw_quantile_99}",
    "{trimmed_mean_25,trimmed_mean_50,DN_TrimmedMean_75}",
    "{coeff_var_1,coeff_var_2,DN_CV_3}",
    "DN_RemovePoints_{absfar,absclose,min,max}_{02,06,08}_remove_ac1rat",
    "DN_RemovePoints_absfar_{02,05}_remove_ac1rat",
    "EN_PermEn_{2,3}_{1..6}_normPermEn",
    "EN_SampEn_{2_02_sampen2,4_015_sampen3,4_015_sampen4,4_03_sampen3,4_03_sampen4}",
    "raw_EN_SampEn_4_{015,03}_quadSampEn{3,4}",
    "EN_MSE_2_7_{2,3}_02_sampen_s{2..7}_fixed",
    "raw_EX_MovingThreshold_{025,05,1,2,3}_{001,005,01,025}_meanq",
    "EX_MovingThreshold_{025,05,1,2,3}_{001,005,01,025}_meanq",
    "raw_PH_Walker_{prop_01,prop_05,prop_09,biasprop_05_01,biasprop_01_05}_w_mean",
    "raw_PH_Walker_{momentum_2,momentum_5,momentum_10,runningvar_15_50}_w_mean",
    "PH_Walker_{prop_01,prop_05,prop_09,biasprop_05_01,biasprop_01_05}_w_mean",
    "PH_Walker_{momentum_2,momentum_5,momentum_10,runningvar_15_50}_w_mean",
    "SB_BinaryStats_{diff,mean,median,iqr}_longstretch1",
    "SB_MotifTwo_{diff,mean,median,iqr}_uu",
    "SB_MotifThree_{quantile,diffquant}_hhhh",
    "SB_TransitionMatrix_{2..5}{1..4}_ondiag",
    "raw_ST_LocalExtrema_{l,n}{25,50,75,100}_meanmax",
    "raw_SY_LocalGlobal_std_{l10,l20,l50,l100,p05,p1,unicg10,unicg20,unicg50,unicg100}",
    "raw_SY_LocalGlobal_{l250,p20,p50,unicg250,randcg10,randcg20,randcg50,randcg100,randcg250}_std",
    "raw_SY_SpreadRandomLocal_{25,50,100,150,200}_100_meanstd",
    "StatAv{2,3,4,5,10,l2,l3,l4,l5,l10}",
    "raw_SY_StdNthDer_{1..25}",
]


@pytest.fixture(scope="module")
def nicu():
    return {feature.name for feature in hcts.load_catalog().select("nicu")}


@pytest.fixture(scope="module")
def stand_ins():
    files = (Path(__file__).parent / "paper").glob("*.yaml")
    return dict(entry for path in files for entry in yaml.safe_load(path.read_bytes()).items())


def test_each_algorithm_medoid_and_headline_is_mapped(stand_ins):
    medoids = [f"medoid {name}" for names in MEDOIDS.values() for name in names]
    assert len(medoids) == 20
    headlines = [f"headline {name}" for name in HEADLINES]
    assert set(stand_ins) == {*ALGORITHMS, *medoids, *headlines} - set(LEFT_OUT)


def test_each_stand_in_is_in_nicu(stand_ins, nicu):
    assert {key: names for key, names in stand_ins.items() if not names or set(names) - nicu} == {}


@pytest.mark.parametrize("algorithm", LEFT_OUT)
def test_what_is_left_out_has_a_counterpart_in_the_catalog(algorithm):
    assert hcts.load_catalog().select(LEFT_OUT[algorithm])


@pytest.fixture(scope="module")
def values():
    signals = simulated_windows(20)
    return hcts.compute(np.vstack([signals["HR"], signals["SpO2"]]), [n for g in GRIDS for n in expanded(g)])


@pytest.mark.parametrize("grid", GRIDS)
def test_each_point_of_a_grid_is_in_nicu_and_changes_the_output(grid, nicu, values):
    names = expanded(grid)
    assert len(names) > 1
    assert set(names) - nicu == set()
    assert not values[names].round(9).T.duplicated().any()
