# What the four regions of SCORE2 share. Each includes this file, and rescales the cloglog of these risks.
# SCORE2 working group, Eur Heart J 2021;42:2439. README.md gives the standing of each number.
where: age >= 40 & age < 70   # years
define:
  a: (age - 60)/5
  s: (sbp - 120)/20
  c: tc - 6
  h: (hdl - 1.3)/0.5
  woman: >
    0.4648*a + 0.7744*smoker + 0.3131*s + 0.1002*c - 0.2606*h
    - 0.1088*a*smoker - 0.0277*a*s - 0.0226*a*c + 0.0613*a*h + ln(-ln(0.9776))
  man: >
    0.3742*a + 0.6012*smoker + 0.2777*s + 0.1458*c - 0.2698*h
    - 0.0755*a*smoker - 0.0255*a*s - 0.0281*a*c + 0.0426*a*h + ln(-ln(0.9605))
link: cloglog
horizon: 10
time_unit: years
competing: true       # deaths from other causes
levels:
  sex: [female, male]
ranges:
  sbp: [70, 250]      # mm Hg
  tc: [1.8, 13]       # mmol/L
  hdl: [0.25, 4]      # mmol/L
  smoker: [0, 1]      # current
  diabetes: [0, 1]
