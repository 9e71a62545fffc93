# The strictest matching rule wins, whatever the order.
# After an edit, run `mcpeval-firewall policy check` on this file and restart the kernel.
version: 1

# What happens to a call that no rule matches.
default: DENY

rules:
  - id: no-credentials
    when:
      call: { contains_credential: true }
    decision: DENY
    reason: Credentials must not be sent to tools.

  # Nothing is allowed yet. Name the tools that the agent needs:
  #
  # - id: everyday-tools
  #   when: { tool: [search, "notes.*", fetch] }
  #   decision: ALLOW
  #
  # - id: known-sites-only
  #   when:
  #     tool: fetch
  #     args.url: { url_not_in: ["https://docs.example.com"] }
  #   decision: DENY
  #
  # - id: short-searches
  #   when: { tool: search }
  #   decision: ALLOW_WITH_CONSTRAINTS
  #   constraints: ["size(args.query) <= 200"]
