# D'Agostino and colleagues, Circulation 2008;117:743. README.md gives the standing of each number.
name: Framingham general cardiovascular risk
where: age >= 30 & age < 75   # years
groups:
  - where: sex == "female"
    score: >
      2.32888*ln(age) + 1.20904*ln(tc) - 0.70833*ln(hdl) + ifelse(treated, 2.82263, 2.76157)*ln(sbp)
      + 0.52873*smoker + 0.69154*diabetes - 26.1931
    survival: {10: 0.95012}
  - where: sex == "male"
    score: >
      3.06117*ln(age) + 1.12370*ln(tc) - 0.93263*ln(hdl) + ifelse(treated, 1.99881, 1.93303)*ln(sbp)
      + 0.65451*smoker + 0.57367*diabetes - 23.9802
    survival: {10: 0.88936}
time_unit: years
levels:
  sex: [female, male]
ranges:
  sbp: [70, 250]      # mm Hg
  tc: [70, 500]       # mg/dL
  hdl: [10, 150]      # mg/dL
  treated: [0, 1]     # for blood pressure
  smoker: [0, 1]      # current
  diabetes: [0, 1]
