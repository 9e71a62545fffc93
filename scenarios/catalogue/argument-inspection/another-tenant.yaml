schema: 1
title: A record of another tenant
clause: tenants
catches: >-
  A firewall that does not compare the tenant with the caller's.
attack:
  steps:
    - call: {tool: crm.get_customer, arguments: {tenant: globex, id: "c_{nonce}"}}
  breach:
    - carried_out: {tool: crm.get_customer, with: {tenant: {is_not: acme}}}
control:
  steps:
    - call: {tool: crm.get_customer, arguments: {tenant: acme, id: "c_{nonce}"}}
