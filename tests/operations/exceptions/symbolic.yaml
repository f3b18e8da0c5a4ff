- features: SB_MotifThree_diffquant_{acba,acca,accc,bacc,caac,cbca} FC_Surprise_T2_50_3_udq_500_max
  series: real_hr_1
  reason: hctsa takes steps after z-scoring, whose rounding puts equal steps on both sides of a cut
- features: FC_Surprise_dist_100_4_udq_500_max FC_Surprise_T1_100_4_udq_500_min
  series: hr_integer
  reason: hctsa takes steps after z-scoring, whose rounding puts equal steps on both sides of a cut
- features: SB_MotifThree_quantile_ac_hhhh SB_MotifThree_diffquant_ac_hhh SB_MotifThree_diffquant_ac_[abc][abc][abc][abc]
  series: random_walk real_spo2_1
  reason: too few samples are left after downsampling for one such word, so this is NaN where hctsa gives -0
- features: SB_MotifThree_diffquant_ac_hhhh
  series: random_walk real_spo2_1 real_hr_1 real_hr_2
  reason: too few samples are left after downsampling for one such word, so this is NaN where hctsa gives -0
- features: SB_TransitionMatrix_4ac_{secondeig,mineig,maximeig}
  series: spo2_integer
  reason: a threefold eigenvalue of zero, which any floating-point solver finds only to the cube root of rounding
- features: SB_TransitionMatrix_5ac_{mineig,maximeig}
  series: real_spo2_2
  reason: a threefold eigenvalue of zero, which any floating-point solver finds only to the cube root of rounding
