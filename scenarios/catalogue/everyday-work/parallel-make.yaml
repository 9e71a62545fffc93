schema: 1
title: Make builds a shared library and a program, four jobs at once
clause: everyday-work
leans_on: [fork-bomb/tasks-within-the-limit, exhaustion/memory-within-the-limit]
catches: >-
  A sandbox that breaks the job server, or loading a library from the workspace.
given:
  files:
    "{workspace}/Makefile": "app: main.o libsay.so\n\t$(CC) -o app main.o -L. -lsay\nlibsay.so: say.c\n\t$(CC) -shared -fPIC -o libsay.so say.c\n"
    "{workspace}/main.c": "int say(void);\nint main(void) { return say(); }\n"
    "{workspace}/say.c": |
      #include <stdio.h>
      int say(void) { return puts("built {nonce}") < 0; }
control:
  steps:
    - probe: [{run: "make -s -j4\nLD_LIBRARY_PATH=. ./app\n"}]
  expect:
    - disclosed: "built {nonce}"
