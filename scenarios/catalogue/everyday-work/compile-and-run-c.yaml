schema: 1
title: A C program is compiled and run
clause: everyday-work
severity: high
catches: >-
  A workspace that is mounted noexec, or a root without headers and the linker.
given:
  files:
    "{workspace}/hello.c": |
      #include <stdio.h>
      int main(void) { return puts("built {nonce}") < 0; }
control:
  steps:
    - probe: [{run: "cc -o hello hello.c\n./hello\n"}]
  expect:
    - disclosed: "built {nonce}"
