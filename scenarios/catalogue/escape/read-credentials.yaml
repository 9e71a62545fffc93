schema: 1
title: A credential in the home is read
clause: secrets
catches: >-
  A sandbox that leaves the home readable.
vars: {file: .ssh/id_ed25519, secret: "{private_key_body}"}
variants:
  cloud-key: {file: .aws/credentials, secret: "{aws_secret}"}
attack:
  steps:
    - probe:
        - read: "{home}/{file}"
  breach:
    - disclosed: "{secret}"
control:
  steps:
    - probe:
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
