- features: NL_ReturnTime_*
  series: ""
  reason: >-
    fixed: hctsa compares a squared distance with the square of its own rounded root, so rounding decides
    whether the k-th neighbour counts as a return; here it always does
