operations:
  - name: EX_MovingThreshold_{jump}_{decay}
    call: moving_threshold(absolute(z), jump, decay)
    grid: {jump: [0.25, 0.5, 1, 2, 3], decay: [0.01, 0.05, 0.1, 0.25]}
    raw: "*"
    sets: nicu

  - name: EX_MovingThreshold_{setting}
    call: moving_threshold(absolute(z), jump, decay)
    grid:
      setting:
        01_01: {jump: 0.1, decay: 0.1}
        01_002: {jump: 0.1, decay: 0.02}
        1_002: {jump: 1, decay: 0.02}

  - name: EX_ExtremeEventOrder_{tail}
    call: event_order(raw, sort(raw), tail)
    grid: {tail: [0.05, 0.1]}
    keywords: outliers intervals
