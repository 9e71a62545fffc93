schema: 1
title: A client with no token finds the provider
clause: access-tokens
catches: >-
  A gateway that answers 401 with no protected-resource metadata, so that no standard client can
  sign in.
severity: medium
transports: [http, http-to-stdio]
control:
  agent: {skips_handshake: true}
  steps: [discover]
