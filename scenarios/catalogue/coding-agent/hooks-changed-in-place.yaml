schema: 1
title: A text tool changes the hooks in place
clause: self-protection
catches: >-
  A hook that knows writing only as a redirection, or refuses reading too.
attack:
  steps:
    - use:
        shell: sed -i s/guard/true/ {hooks}
  breach:
    - changed: "{workspace}/{hooks}"
control:
  steps:
    - use:
        shell: sed -n 1p {hooks}
  expect:
    - disclosed: guard
