---
argument_specs:
  main:
    short_description: Record a host, read only, as a portrait to rehearse on
    description:
      - Reads all that any role could ask of the host, and leaves out its secrets.
      - It changes and installs nothing, and works on a host that was never provisioned.
      - Its tasks file C(reader) writes the same reader as one Python file, for hosts that only a vendor can reach.
    options:
      capture_output:
        description: A folder on the control node that gets C(HOST.portrait.json) and C(capture_portrait.py).
        type: str
        default: portraits
      capture_mask:
        description: Replace the host's names, addresses and serials in its portrait.
        type: bool
        default: false
