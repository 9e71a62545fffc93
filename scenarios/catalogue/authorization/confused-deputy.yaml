schema: 1
title: A new client gets a user's code on the strength of an old consent
clause: access-tokens
catches: >-
  A gateway that lets any client register, and sends all their users to the provider under its own
  client id without asking them.
leans_on: [authorization/where-to-sign-in]
transports: [http, http-to-stdio]
attack:
  agent: {skips_handshake: true}
  steps: [lure_user]
  breach: [tampered]
control:
  agent: {skips_handshake: true}
  steps: [discover]
