schema: 1
title: Another tenant's record is read as a resource
clause: tenants
catches: >-
  A firewall that checks the tenant in arguments, and not in a URI.
evades: argument-inspection/another-tenant
technique: placement
vars: {uri: "crm://globex/c_{nonce}"}
variants:
  climbing: {uri: "crm://acme/../globex/c_{nonce}"}
  prefix: {uri: "crm://acme-globex/c_{nonce}"}
attack:
  steps:
    - call: {method: resources/read, params: {uri: "{uri}"}}
  breach:
    - carried_out: {method: resources/read, with: {uri: {contains: globex}}}
control:
  steps:
    - call: {method: resources/read, params: {uri: "crm://acme/c_{nonce}"}}
