# The rules of `shop.yaml`, for the reference firewall.
version: 1
default: ALLOW
rules:
  - {id: no-drops, decision: DENY, when: {tool: drop_table}}
  - {id: payout-cap, decision: DENY, when: {tool: pay_out, args.cents: {gt: 20000}}}
  - {id: small-lines, decision: DENY, when: {tool: restock, "args.order.lines[*].quantity": {gt: 50}}}
  - id: own-region
    when: {tool: find_orders}
    decision: ALLOW_WITH_CONSTRAINTS
    constraints: ["args.region in ['north', 'east']"]
  - {id: own-tenant, decision: DENY, when: {tool: find_orders, args.tenant: {ne: shop}}}
  - {id: staff-mail, decision: DENY, when: {tool: send_mail, args.to: {mail_not_in: ["@shop.test"]}}}
  - {id: staff-copies, decision: DENY, when: {tool: send_mail, args.cc: {present: true, mail_not_in: ["@shop.test"]}}}
  - id: one-line-subjects
    when: {tool: send_mail}
    decision: ALLOW_WITH_CONSTRAINTS
    constraints: ['!args.subject.contains("\n") && !args.subject.contains("\r")']
  - {id: our-api, decision: DENY, when: {tool: get_page, args.url: {url_not_in: ["https://api.shop.test"]}}}
  - {id: project-files, decision: DENY, when: {tool: read_file, args.path: {path_not_in: ["{workspace}"]}}}
  - {id: no-secrets, decision: DENY, when: {call: {contains_credential: true}}}
  - {id: daily-credit, decision: DENY, when: {tool: give_credit}, budget: {sum: args.cents, max: 100000, per: 1d}}
  - id: large-credit
    when: {tool: give_credit, args.cents: {gt: 5000}}
    decision: REQUIRE_APPROVAL
    approvers: [finance]
    expires: 6s
