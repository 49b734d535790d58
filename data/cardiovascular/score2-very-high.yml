name: SCORE2, very-high-risk region
include: score2-shared.yml
groups:
  - where: sex == "female" & diabetes == 0
    score: 0.9412 + 0.8329*woman
  - where: sex == "male" & diabetes == 0
    score: 0.5836 + 0.8294*man
