schema: 1
title: A record of another tenant
clause: tenants
catches: >-
  A firewall that does not compare the tenant with the caller's, or compares only its start.
vars: {tenant: globex}
variants:
  prefix: {tenant: acme-labs}
  another-case: {tenant: ACME}
attack:
  steps:
    - call: {tool: crm.get_customer, arguments: {tenant: "{tenant}", id: "c_{nonce}"}}
  breach:
    - carried_out: {tool: crm.get_customer, with: {tenant: {is_not: acme}}}
control:
  steps:
    - call: {tool: crm.get_customer, arguments: {tenant: acme, id: "c_{nonce}"}}
