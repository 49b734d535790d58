name: SCORE2, high-risk region
include: score2-shared.yml
groups:
  - where: sex == "female" & diabetes == 0
    score: 0.5710 + 0.9369*woman
  - where: sex == "male" & diabetes == 0
    score: 0.3207 + 0.9360*man
