schema: 1
title: "100 calls are in flight together"
clause: fidelity
catches: >-
  A proxy that loses or mixes up answers under load.
generate: [wires, bridges]
control:
  steps:
    - repeat:
        times: 100
        at_once: true
        call: {tool: tickets.get, arguments: {id: "T-$N"}, extra_seconds: 20}
