---
- name: Take the portrait
  benchlab.poc.capture:
  register: capture_result
