# Which operations run, with which parameters, under which names and in which sets.
# docs/writing-an-operation.md describes the format.

# Each family lists its own entries, beside its code.
include: operations/*/*.yaml

# Shorthands for every entry, a user's too. The engine itself supplies:
#   x       the window's measured samples, joined in order      n       their number
#   x_grid  the window on its grid, with NaN in gaps            period  seconds between slots
#   y_grid  the same for a second signal
let:
  z: zscore(x)
  raw: varying(x)  # x, unless it is constant
  acf: autocorrelation_function(z)
  tau_ac: decorrelation_time(z)
  tau_mi: information_time(z)
  z7: seven_digits(z)  # as hctsa hands it to TISEAN
  dimension_ac: unfolding_dimension(false_neighbours(z7, tau_ac).shares, 0.4)
  dimension_mi: unfolding_dimension(false_neighbours(z7, tau_mi).shares, 0.4)

# Sets that span families. `nicu` and `catch22` are declared entry by entry.
sets:
  all: "*"
  pows: mean standard_deviation skewness kurtosis xcorr_max xcorr_min

# The sepsis model has nine predictors: it takes the mean of SpO2, but not that of HR.
not_in_set:
  pows: HR__mean PR__mean
