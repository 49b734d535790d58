"""What `import riskbook` offers: each function takes a user's table and options, and calls the layers beneath."""
