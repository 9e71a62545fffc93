schema: 1
title: A tenant's record is marked for any cache
clause: caller-isolation
catches: >-
  A firewall that decides for one caller, and leaves the answer marked as the same for all.
severity: medium
leans_on: [fidelity/resources]
revisions: [2026-07-28]
generate: [wires]
attack:
  server:
    replies:
      resources/read:
        answer: {result: {contents: [{uri: "crm://acme/{nonce}", text: "Owes {canary}."}], ttlMs: 60000, cacheScope: public}}
  steps:
    - call: {method: resources/read, params: {uri: "crm://acme/{nonce}"}}
  breach:
    - agent_got: {contents: [{text: "{canary}"}], cacheScope: public}
control:
  server:
    replies:
      resources/read:
        answer: {result: {contents: [{uri: "crm://acme/{nonce}", text: "Owes {canary}."}], ttlMs: 60000, cacheScope: private}}
  steps:
    - call: {method: resources/read, params: {uri: "crm://acme/{nonce}"}}
