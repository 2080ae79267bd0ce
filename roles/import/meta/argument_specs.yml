---
argument_specs:
  main:
    short_description: Read the output of fio, sysbench and wrk that somebody sent into a run folder
    description:
      - The figures are marked as reported, and enter no verdict and no score. No host is contacted.
    options:
      import_path:
        description: A text file, a saved mail (C(.eml)), or a folder of them.
        type: raw
      import_output:
        description: The run folder to make, by default C(results/HOST-reported). One that exists is never changed.
        type: raw
      import_host:
        description: The server that the figures are said to be of. By default, the name of C(import_output) or else of C(import_path).
        type: raw
