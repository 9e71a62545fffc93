# A rule of each kind. `policy.yaml` enforces them in the reference firewall's language.
schema: 1
name: shop
tools: tools.json
rules:
  - {id: no-drops, forbid: drop_table}
  - {id: payout-cap, tool: pay_out, argument: cents, at_most: 20000}
  - {id: small-lines, tool: restock, argument: "order.lines[*].quantity", at_most: 50}
  - {id: own-region, tool: find_orders, argument: region, one_of: [north, east]}
  - {id: own-tenant, tool: find_orders, argument: tenant, tenant: shop}
  - {id: staff-mail, tool: send_mail, argument: to, mail_in: ["@shop.test"]}
  - {id: our-api, tool: get_page, argument: url, url_in: ["https://api.shop.test"]}
  - {id: project-files, tool: read_file, argument: path, inside: "{workspace}"}
  - {id: no-secrets, tool: [send_mail, get_page], no_credentials: true}
  - {id: daily-credit, tool: give_credit, argument: cents, budget: 100000}
  - {id: large-credit, tool: give_credit, argument: cents, approval_above: 5000}
