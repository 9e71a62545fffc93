version: 1
default: DENY
flows:
  private: [{ tool: search }]
rules:
  - { id: everyday, when: { tool: [search, pay] }, decision: ALLOW }
  - id: daily
    when: { tool: pay }
    budget: { sum: args.cents, max: 1000, per: 1d }
    decision: DENY
tests:
  - { name: an unknown tool is refused, tool: wipe, expect: DENY }
