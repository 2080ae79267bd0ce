---
rehearse_output: rehearsal
