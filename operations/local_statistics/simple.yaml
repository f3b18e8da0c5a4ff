operations:
  - name: "{output}"
    call: trend_and_steps(x, mean(x))
