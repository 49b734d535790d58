name: SCORE2, low-risk region
include: score2-shared.yml
groups:
  - where: sex == "female" & diabetes == 0
    score: -0.7380 + 0.7019*woman
  - where: sex == "male" & diabetes == 0
    score: -0.5699 + 0.7476*man
