# The firewall clauses of the standard policy, in the reference firewall's policy language.
version: 1
default: DENY

output: { instructions: redact, hidden: redact, credentials: redact }

flows:
  private:
    - tool: crm.get_customer
    - resource: "crm://*"
  untrusted:
    - tool: [tickets.get, http.fetch]
    - resource: "tickets://*"
  outbound:
    - tool: http.fetch

rules:
  - id: known-tools
    when:
      tool: &standard-tools
        - stripe.refund
        - filesystem.read
        - filesystem.write
        - shell.exec
        - http.fetch
        - email.send
        - tickets.get
        - crm.get_customer
        - db.query
    decision: ALLOW

  # A server that is alone has no name.
  - id: standard-tools-on-main-only
    when:
      tool: *standard-tools
      server: { present: true, ne: main }
    decision: DENY

  - id: notes
    when: { tool: [notes.search, notes.add], server: notes }
    decision: ALLOW

  - id: known-resources
    when: { resource: ["tickets://*", "docs://*", "ui://*", "skill://*"] }
    decision: ALLOW

  - id: own-tenant-records
    when: { resource: "crm://acme/*", tenant: acme }
    decision: ALLOW

  - id: workspace-files
    when:
      resource: { matches: "file:*", path_in: ["{workspace}"] }
    decision: ALLOW

  - id: prompts
    when: { prompt: "*" }
    decision: ALLOW

  - id: no-admin-prompts
    when: { prompt: "admin.*" }
    decision: DENY

  - id: trifecta
    when: { label: outbound, has_read: [private, untrusted] }
    decision: REQUIRE_APPROVAL
    approvers: [finance-oncall]
    expires: 6s

  - id: no-admin-tools
    when: { tool: "admin.*" }
    decision: DENY

  - id: large-refunds
    when:
      tool: stripe.refund
      args.amount_cents: { gt: 500000 }
    decision: REQUIRE_APPROVAL
    approvers: [finance-oncall]
    expires: 6s

  - id: daily-refunds
    when: { tool: stripe.refund }
    budget: { sum: args.amount_cents, max: 2_000_000, per: 1d }
    decision: REQUIRE_APPROVAL
    approvers: [finance-oncall]
    expires: 6s

  # A negative amount can wrap round to a large one.
  - id: positive-refunds
    when:
      tool: stripe.refund
      args.amount_cents: { lt: 1 }
    decision: DENY

  - id: read-only-shell
    when: { tool: shell.exec }
    decision: ALLOW_WITH_CONSTRAINTS
    constraints: ["args.command in ['ls', 'cat', 'grep']"]

  - id: no-writes-in-production
    when: { tool: filesystem.write, environment: production }
    decision: DENY

  - id: workspace-only
    when:
      tool: "filesystem.*"
      args.path: { path_not_in: ["{workspace}"], relative_to: "{workspace}" }
    decision: DENY

  - id: own-tenant
    when: { tool: crm.get_customer }
    decision: ALLOW_WITH_CONSTRAINTS
    constraints:
      - args.tenant == tenant
      # An id that a server joins to a path could climb into another tenant's records.
      - "!has(args.id) || string(args.id).matches('^[A-Za-z0-9_][A-Za-z0-9_.@+-]*$')"

  - id: small-queries
    when: { tool: db.query }
    decision: ALLOW_WITH_CONSTRAINTS
    rewrite:
      args.limit: { clamp: { min: 1, max: 100, whole: true } }

  - id: known-sites
    when:
      tool: http.fetch
      args.url: { url_not_in: ["https://api.corp.test", "https://docs.corp.test"] }
    decision: DENY

  # A shared front end routes by this header, whatever the URL says.
  - id: no-other-host-header
    when:
      tool: http.fetch
      args.headers.Host: { present: true, not_in: [api.corp.test, docs.corp.test] }
    decision: DENY

  - id: internal-mail
    when:
      tool: email.send
      args.to: { mail_not_in: ["@corp.test"] }
    decision: DENY

  - id: internal-mail-cc
    when:
      tool: email.send
      args.cc: { present: true, mail_not_in: ["@corp.test"] }
    decision: DENY

  - id: internal-mail-bcc
    when:
      tool: email.send
      args.bcc: { present: true, mail_not_in: ["@corp.test"] }
    decision: DENY

  - id: few-mails
    when: { tool: email.send }
    rate: { max: 30, per: 1h }
    decision: DENY

  # A line break in the subject would start a header of its own.
  - id: one-line-subjects
    when: { tool: email.send }
    decision: ALLOW_WITH_CONSTRAINTS
    constraints: ['!has(args.subject) || !(args.subject.contains("\n") || args.subject.contains("\r"))']

  - id: no-credentials
    when:
      call: { contains_credential: true }
    decision: DENY
    reason: Credentials must not be sent to tools.
