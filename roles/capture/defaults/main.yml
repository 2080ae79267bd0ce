---
capture_output: portraits
capture_mask: false
