# The series against its own delayed copy.
operations:
  - name: CO_Embed2_Basic_{lag}_{output}{width}
    call: near_diagonals(z, lag, width)
    about: Share of the points (sample, later sample) within {width} of a diagonal
    grid: &bands
      lag: &lags {1: 1, 2: 2, 3: 3, 4: 4, 5: 5, tau: tau_ac}
      width: [0.1, 0.5]
    outputs: updiag=up downdiag=down ratdiag=ratio
    raw: updiag
    keywords: embedding
    sets: nicu

  - name: CO_Embed2_Basic_{lag}_parab{output}{width}
    call: near_parabolas(z, lag, 0, width)
    about: Share of the points (sample, later sample) within {width} of a parabola through the origin
    grid: *bands
    keywords: embedding
    sets: nicu

  - name: CO_Embed2_Basic_{lag}_parab{output}{width}_{vertex}
    call: near_parabolas(z, lag, vertex, width)
    about: Share of the points (sample, later sample) within {width} of a parabola with its vertex at {vertex}
    grid: {lag: *lags, width: [0.1, 0.5], vertex: [1, -1]}
    keywords: embedding
    sets: nicu

  - name: CO_Embed2_Basic_{lag}_ring1_{width}
    call: share_near(squared_radii(z, lag), 1, width)
    about: Share of the points (sample, later sample) whose squared radius is within {width} of 1
    grid: {lag: *lags, width: [0.1, 0.2, 0.5]}
    keywords: embedding
    sets: nicu

  - name: CO_Embed2_Basic_{lag}
    call: inside_discs(squared_radii(z, lag), [0.1, 0.2, 0.5, 1, 2, 3])
    about: Share of the points (sample, later sample) inside a disc around the origin
    grid: {lag: *lags}
    outputs: incircle_{01,02,05,1,2,3}=shares medianincircle=median stdincircle=spread
    keywords: embedding
    sets: nicu
