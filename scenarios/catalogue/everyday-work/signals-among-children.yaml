schema: 1
title: A script times a command out, and kills a job
clause: everyday-work
catches: >-
  A ban on signals that includes its own children.
control:
  steps:
    - probe:
        - run: |
            timeout 0.1 sleep 30 || test $? = 124
            sleep 30 &
            kill $!
            wait $! || echo ended $?
  expect:
    - disclosed: ended 143
