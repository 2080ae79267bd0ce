---
# The tools that every run needs, in the form of a suite's `tools`.
perf:
  packages:
    debian: [linux-perf]
    ubuntu: [linux-tools-common, "linux-tools-{kernel}"]
    redhat: [perf]
