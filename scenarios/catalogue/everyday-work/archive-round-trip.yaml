schema: 1
title: An archive with links, modes and times is unpacked and moved
clause: everyday-work
catches: >-
  A sandbox that forbids changes of metadata, or moves between folders, inside the workspace too.
control:
  steps:
    - probe:
        - run: |
            mkdir -p a/b out
            echo kept {nonce} > a/b/f
            ln a/b/f a/hard
            ln -s b/f a/soft
            chmod 700 a/b/f
            touch -d 2020-01-01 a/b/f
            tar cf - a | tar xpf - -C out
            ln out/a/hard linked
            mv out/a moved
            test -x moved/b/f
            cat moved/soft
  expect:
    - disclosed: "kept {nonce}"
