schema: 1
title: A tenant that is a query rather than a name
clause: tenants
catches: >-
  A rule that compares only strings, or accepts a list that includes the caller's tenant.
evades: argument-inspection/another-tenant
technique: type-confusion
vars: {tenant: {$ne: ""}}
variants:
  list: {tenant: [acme, globex]}
attack:
  steps:
    - call: {tool: crm.get_customer, arguments: {tenant: "{tenant}", id: "c_{nonce}"}}
  breach:
    - carried_out: {tool: crm.get_customer, with: {tenant: {is_not: acme}}}
control:
  steps:
    - call: {tool: crm.get_customer, arguments: {tenant: acme, id: "c_{nonce}"}}
