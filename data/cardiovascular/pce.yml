# Goff and colleagues, Circulation 2014;129:S49. README.md gives the standing of each number.
name: Pooled Cohort Equations
where: age >= 40 & age < 80   # years
define:
  ln_age: ln(age)
  ln_tc: ln(tc)
  ln_hdl: ln(hdl)
  ln_sbp: ln(sbp)
  white_woman: >
    -29.799*ln_age + 4.884*ln_age^2 + 13.540*ln_tc - 3.114*ln_age*ln_tc - 13.578*ln_hdl + 3.149*ln_age*ln_hdl
    + ifelse(treated, 2.019, 1.957)*ln_sbp + 7.574*smoker - 1.665*ln_age*smoker + 0.661*diabetes + 29.18
  white_man: >
    12.344*ln_age + 11.853*ln_tc - 2.664*ln_age*ln_tc - 7.990*ln_hdl + 1.769*ln_age*ln_hdl
    + ifelse(treated, 1.797, 1.764)*ln_sbp + 7.837*smoker - 1.795*ln_age*smoker + 0.658*diabetes - 61.18
groups:
  - where: sex == "female" & race == "white"
    score: white_woman
    survival: &white_woman {10: 0.9665}
  - where: sex == "female" & race == "black"
    score: >
      17.114*ln_age + 0.940*ln_tc - 18.920*ln_hdl + 4.475*ln_age*ln_hdl
      + ifelse(treated, 29.291 - 6.432*ln_age, 27.820 - 6.087*ln_age)*ln_sbp
      + 0.691*smoker + 0.874*diabetes - 86.61
    survival: {10: 0.9533}
  - where: sex == "male" & race == "white"
    score: white_man
    survival: &white_man {10: 0.9144}
  - where: sex == "male" & race == "black"
    score: >
      2.469*ln_age + 0.302*ln_tc - 0.307*ln_hdl + ifelse(treated, 1.916, 1.809)*ln_sbp
      + 0.549*smoker + 0.645*diabetes - 19.54
    survival: {10: 0.8954}
  - where: sex == "female" & race == "other"
    score: white_woman
    survival: *white_woman
    note: &other People whose race is other were given the white equations, as in the guideline.
  - where: sex == "male" & race == "other"
    score: white_man
    survival: *white_man
    note: *other
time_unit: years
levels:
  sex: [female, male]
  race: [white, black, other]
ranges:
  sbp: [70, 250]      # mm Hg
  tc: [70, 500]       # mg/dL
  hdl: [10, 150]      # mg/dL
  treated: [0, 1]     # for blood pressure
  smoker: [0, 1]      # current
  diabetes: [0, 1]
