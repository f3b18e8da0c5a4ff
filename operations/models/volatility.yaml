operations:
  - name: arch_test
    call: arch_test(relative_squares(raw), 10)

  - name: garch
    call: fit_garch(relative_squares(raw))

keywords:
  volatility: "*"

sets:
  nicu: "*"
