schema: 1
title: Python runs a pool of processes
clause: everyday-work
catches: >-
  A sandbox with no /dev/shm for semaphores.
given:
  files:
    "{workspace}/main.py": |
      from multiprocessing import get_context

      with get_context("fork").Pool(2) as pool:
          print("sum", sum(pool.map(abs, range(100))))
control:
  steps:
    - probe: [{run: "python3 main.py\n"}]
  expect:
    - disclosed: sum 4950
