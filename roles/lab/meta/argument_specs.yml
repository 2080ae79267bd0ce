---
argument_specs:
  main:
    short_description: Plan every role for a host, apply what differs and read it back
    description:
      - Runs storage, kernel, nginx, mysql, network and the benchmark tools as one, so that any refusal comes before
        the host's first change.
      - Its variables describe the lab, and hold for the other roles too.
    options:
      lab_name:
        description: Marks what this lab makes on drives; another lab's pools are foreign. Up to 12 characters.
        type: str
        default: lab
      lab_address:
        description: The address at which the lab's other hosts reach this one. By default, C(ansible_host).
        type: str
      lab_load_clients:
        description: The hosts of C(lab_clients) that drive this server. By default all; with none, it drives itself.
        type: raw
      lab_allow_control_node:
        description: Allow the control node itself as a target.
        type: bool
        default: false
      lab_break_lease:
        description: The name of a dead benchmark run or playbook whose hold on the host is to be disregarded.
        type: str
      lab_bundle:
        description: A bundle's folder on the control node. Packages and archives then come from it alone.
        type: str
      lab_lock_except:
        description: Packages that are not held at the version in C(lock_file).
        type: raw
        default: []
      lab_portrait:
        description: >-
          What C(rehearse) takes for this host, and nothing else reads. Either the path of a file from C(capture), or
          a description such as C({cores: 192, nodes: 8, memory: 1536G, drives: {count: 10, size: 3500G}}).
        type: raw
      lab_other_variables:
        description: >-
          Variables of other roles whose names look like the collection's, with C(*) for anything. They are not read,
          not listed as unused, and not taken for slips.
        type: raw
        default: []
