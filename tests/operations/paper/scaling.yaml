SC_DFA: [dfa_exponent_every_scale]
SC_HurstExp: [hurst_exponent]
dfa: [dfa_exponent]
