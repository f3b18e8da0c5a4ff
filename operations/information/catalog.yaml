let:
  logarithms: count_logarithms(n)

operations:
  - name: CO_RM_AMInformation_{lag}
    call: moddemeijer_information(raw, lag, logarithms)
    about: What a sample tells of the one {lag} later, by a histogram of the pairs
    grid: {lag: 1..15}
    sets: nicu

  - name: IN_AutoMutualInfoStats_40_gaussian_ami{lag}
    call: gaussian_automutual_information(z, lag)
    about: What a sample tells of the one {lag} later, if their relation is linear
    grid: {lag: 1..40}

  - name: first{turn}_mi_gaussian
    call: information_time(z, turn)
    grid: {turn: {Min: false, Max: true}}
    keywords: timescale

sets:
  nicu: IN_AutoMutualInfoStats_40_gaussian_ami{1..5}
