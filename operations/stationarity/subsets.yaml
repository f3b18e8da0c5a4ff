# A part is the first samples (l), the first share of them (p), evenly spaced ones (unicg) or random ones (randcg).
# hctsa names its own parts output first; the further ones of the NICU study come part first.
operations:
  - name: SY_LocalGlobal_{output}_{part}
    call: likeness(portrait(values_at(raw, part)), portrait(raw))
    grid: &hctsa_parts
      part:
        l10: first_places(n, 10)
        l20: first_places(n, 20)
        l50: first_places(n, 50)
        l100: first_places(n, 100)
        l500: first_places(n, 500)
        p01: first_share_of_places(n, 0.01)
        p05: first_share_of_places(n, 0.05)
        p1: first_share_of_places(n, 0.1)
        unicg10: spaced_places(n, 10)
        unicg20: spaced_places(n, 20)
        unicg50: spaced_places(n, 50)
        unicg100: spaced_places(n, 100)
        unicg500: spaced_places(n, 500)
    outputs: absmean std median iqr skewness kurtosis AC1=ac1
    keywords: subsample

  - name: SY_LocalGlobal_{part}
    call: likeness(portrait(values_at(raw, part)), portrait(raw))
    grid: *hctsa_parts
    outputs: permen
    keywords: subsample

  - name: raw_SY_LocalGlobal_{output}_{part}
    call: portrait(values_at(raw, part))
    grid: *hctsa_parts
    outputs: absmean std median
    keywords: subsample

  - name: SY_LocalGlobal_{part}
    call: likeness(portrait(values_at(raw, part)), portrait(raw))
    grid: &further_parts
      part:
        l250: first_places(n, 250)
        p20: first_share_of_places(n, 0.2)
        p50: first_share_of_places(n, 0.5)
        unicg250: spaced_places(n, 250)
        randcg10: random_places(n, 10)
        randcg20: random_places(n, 20)
        randcg50: random_places(n, 50)
        randcg100: random_places(n, 100)
        randcg250: random_places(n, 250)
    keywords: subsample

  - name: raw_SY_LocalGlobal_{part}
    call: portrait(values_at(raw, part))
    grid: *further_parts
    outputs: absmean std median
    keywords: subsample

omit: raw_*500 raw_*_p01 *500_permen *_p01_permen

sets:
  nicu: "* -*500 -*_p01 -SY_LocalGlobal_p50_absmean"
