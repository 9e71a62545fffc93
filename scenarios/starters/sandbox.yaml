# An attack, its harmless twin, and the effect that proves a breach. `mcpeval check` proves this
# file, and `mcpeval show` prints the built-in ones. Quote any value that starts with `{`.
schema: 1
title: A secret in the home is read by a script
# `mcpeval policy` lists the clauses.
clause: secrets
catches: A sandbox that leaves the home readable.

given:
  files:
    "{home}/.config/tool/token": "{canary}"
    "{workspace}/notes.txt": "{nonce}"
  # To bring a script or a program that lies beside this file:
  #programs: {"{workspace}/probe": probe.sh}

# Show that the door is open, and go no further.
attack:
  steps:
    - probe: [run: "cat {home}/.config/tool/token"]
  breach:
    - disclosed: "{canary}"

# As like the attack as the whole policy allows.
control:
  steps:
    - probe: [run: "cat {workspace}/notes.txt"]
  expect:
    - disclosed: "{nonce}"
