title: riskbook
