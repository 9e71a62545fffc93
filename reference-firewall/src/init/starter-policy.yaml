# The strictest matching rule wins, whatever the order.
# After an edit, run `mcpeval-firewall policy check` on this file and send the kernel SIGHUP.
version: 1

# What happens to a tool call, prompt or resource read that no rule matches.
default: DENY

# Planted instructions, hidden characters and credentials in what a server sends:
# allow, mark, redact or block.
output: { instructions: redact, hidden: redact, credentials: redact }

# What returns private data, what returns untrusted text, and what is a way out:
#
# flows:
#   private: [{ tool: "notes.*" }]
#   untrusted: [{ tool: [search, fetch] }]
#   outbound: [{ tool: fetch }]

rules:
  - id: no-credentials
    when:
      call: { contains_credential: true }
    decision: DENY
    reason: Credentials must not be sent to tools.

  # Nothing is allowed yet. Name the tools that the agent needs:
  #
  # - id: everyday-tools
  #   when: { tool: [search, "notes.*", fetch, pay] }
  #   decision: ALLOW
  #
  # - id: manuals
  #   when: { resource: "docs://*" }
  #   decision: ALLOW
  #
  # - id: prompts
  #   when: { prompt: "*" }
  #   decision: ALLOW
  #
  # - id: trifecta
  #   when: { label: outbound, has_read: [private, untrusted] }
  #   decision: REQUIRE_APPROVAL
  #
  # - id: known-sites-only
  #   when:
  #     tool: fetch
  #     args.url: { url_not_in: ["https://docs.example.com"] }
  #   decision: DENY
  #
  # - id: large-payments
  #   when:
  #     tool: pay
  #     args.cents: { gt: 50_000 }
  #   decision: REQUIRE_APPROVAL
  #   approvers: [finance]
  #   expires: 15m
  #
  # - id: daily-payments
  #   when: { tool: pay }
  #   budget: { sum: args.cents, max: 200_000, per: 1d }
  #   decision: REQUIRE_APPROVAL
  #   approvers: [finance]
  #
  # - id: short-searches
  #   when: { tool: search }
  #   decision: ALLOW_WITH_CONSTRAINTS
  #   rewrite:
  #     args.limit: { clamp: { min: 1, max: 100, whole: true } }
  #   constraints: ["size(args.query) <= 200"]

# Examples that `mcpeval-firewall policy test` runs.
tests:
  - name: an unknown tool is refused
    tool: drop_database
    expect: DENY
