operations:
  - name: AC_{lag}
    call: autocorrelations(z, 40)[lag]
    about: Autocorrelation at lag {lag}
    grid: {lag: 1..40}

sets:
  nicu: AC_{1..25}
