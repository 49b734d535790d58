# Ridker, Buring, Rifai and Cook, JAMA 2007;297:611. README.md gives the standing of each number.
name: Reynolds Risk Score, women
score: >
  0.07988*age + 0.13360*ifelse(diabetes, hba1c, 0) + 0.81795*smoker + 3.13693*log(sbp)
  - 1.17186*log(hdl) + 1.38163*log(tc) + 0.17989*log(hscrp) + 0.43770*parental_mi
  - 22.324591018
survival: {8: 0.989057, 10: 0.98634}
time_unit: years
ranges:
  age: [20, 100]        # years
  sbp: [70, 250]        # mm Hg
  tc: [70, 500]         # mg/dL
  hdl: [10, 150]        # mg/dL
  hba1c: [0, 20]        # %
  diabetes: [0, 1]
  smoker: [0, 1]        # current
  parental_mi: [0, 1]   # before the age of 60
