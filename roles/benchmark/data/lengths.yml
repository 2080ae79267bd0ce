---
# The repeats at each length of an experiment. A suite's parameters at each length are in its own suite.yml.
quick: 2  # shows that the lab works, and large effects
full: 10  # enough for a verdict
