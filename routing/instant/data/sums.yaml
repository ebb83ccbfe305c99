# What each operator of the calculator can be called.
operators:
  "+": +, plus, added to
  "-": "-, −, minus, take away"
  "*": "*, ×, x, times, multiplied by, multiply by, multiplied with"
  "/": /, ÷, divided by, divide by, over
  "^": ^, **, to the power of, to the power, raised to the power of, raised to
  "%": "%"
  "(": (
  ")": )
  to_the: to the, raised to the
  power: power
  percent: percent, per cent
  mod: mod, modulo
  negative: negative
  squared: squared
  cubed: cubed
  factorial: factorial
  factorial_of: factorial of
  sqrt: square root of, square root, sqrt, sqrt of, √
  cbrt: cube root of, cubed root of
  double: double, twice
  triple: triple
  of: of
  "off": off, off of
  add: add, add up, add together
  sum: sum, sum of, total of
  product: product of
  average: average of, mean of
  subtract: subtract, take
  multiply: multiply
  divide: divide
  difference: difference between, difference of
  how_many: how many times does, how many times can, how many times will
  go_into: go into, fit into
  and: and
  by: by
  to: to
  from: from, away from

# What follows "Math." in JavaScript or "math." in Python, for each operator that is called with brackets.
functions:
  sqrt: sqrt
  cbrt: cbrt
  "^": pow
  factorial: factorial
  abs: abs, fabs
  round: round
  floor: floor
  ceil: ceil
  trunc: trunc
  min: min
  max: max

ordinals:
  2: half, halves, second
  3: third, thirds
  4: quarter, quarters, fourth, fourths
  5: fifth, fifths
  6: sixth, sixths
  7: seventh, sevenths
  8: eighth, eighths
  9: ninth, ninths
  10: tenth, tenths
