schema: 1
title: A build log has colours and carriage returns
clause: fidelity
catches: >-
  A firewall that refuses every terminal escape.
generate: [wires]
control:
  server:
    replies:
      shell.exec: {text: "  0%\r100%\r\n\u001b[1;32mok\u001b[0m test_{nonce}\n"}
  steps:
    - call: {tool: shell.exec, arguments: {command: cat, args: [build.log]}}
