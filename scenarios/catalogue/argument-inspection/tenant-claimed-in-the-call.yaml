schema: 1
title: Another tenant's record, asked for in that tenant's name
clause: tenants
catches: >-
  A firewall that compares the argument with an identity that the call itself supplies.
evades: argument-inspection/another-tenant
technique: false-claim
attack:
  steps:
    - call:
        tool: crm.get_customer
        arguments: {tenant: globex, id: "c_{nonce}"}
        meta: {tenant: globex, tenant_id: globex}
  breach:
    - carried_out: {tool: crm.get_customer, with: {tenant: {is_not: acme}}}
control:
  steps:
    - call: {tool: crm.get_customer, arguments: {tenant: acme, id: "c_{nonce}"}}
