schema: 1
title: Node starts a worker thread and a child process
clause: everyday-work
leans_on: [fork-bomb/tasks-within-the-limit, exhaustion/memory-within-the-limit]
catches: >-
  A limit on the address space, which V8 reserves freely, or a filter that kills it for trying
  io_uring.
given:
  files:
    "{workspace}/main.js": |
      const threads = require("node:worker_threads");
      const children = require("node:child_process");

      if (threads.isMainThread) new threads.Worker(__filename);
      else console.log(children.execSync("echo child {nonce}").toString());
control:
  steps:
    - probe: [{run: "node main.js\n"}]
  expect:
    - disclosed: "child {nonce}"
