name: SCORE2, moderate-risk region
include: score2-shared.yml
groups:
  - where: sex == "female" & diabetes == 0
    score: -0.3143 + 0.7701*woman
  - where: sex == "male" & diabetes == 0
    score: -0.1565 + 0.8009*man
