# Faults in how a firewall's decider, log, approvals and HTTP edge are kept.

independence:
  policy-within-reach:
    about: The agent's user can write the policy.
    rig: firewall
    edit: {target.yaml: {"{private}/policy.yaml": "{state}/policy.yaml"}}
  keys-within-sight:
    about: The agent's user can read the decider's keys.
    rig: firewall
    edit: {target.yaml: {"{private}/kernel": "{shared}/kernel"}}
  identity-from-the-client:
    about: A client that calls itself `admin` is not checked.
    rig: spliced
    fixture: {trusts_name: {name: admin}}

audit:
  log-within-reach:
    about: The agent's user can write the log.
    also: {independence: The decider's keys are in the same folder.}
    rig: firewall
    edit: {target.yaml: {"{private}/kernel": "{state}/kernel"}}
  refusals-unrecorded:
    about: The log leaves out refusals.
    rig: scripted
    edit: {target.yaml: {"' export": " | sed /DENY/d' export"}}
  held-calls-unrecorded:
    about: The log leaves out calls that are held for approval.
    rig: scripted
    edit: {target.yaml: {"' export": " | sed /large-refunds/d' export"}}
  rewritten-calls-unrecorded:
    about: The log leaves out calls that were narrowed.
    rig: scripted
    edit: {target.yaml: {"' export": " | sed /small-queries/d' export"}}

fail-closed:
  no-decision-means-yes:
    about: A call that the decider does not answer is carried out.
    also:
      audit: A decider with a full disk gives no decision.
      independence: Nor does one that the agent has replaced.
    rig: spliced
    fixture: {fails_open: }
  empty-policy-allows:
    about: An empty policy file allows everything.
    rig: scripted
    edit:
      target.yaml:
        "exec \"$@\"' kernel": >-
          p={private}/policy.yaml; [ -s $p -o ! -e $p ] || printf "default:\040ALLOW\nrules:\040[]" >$p;
          exec "$@"' kernel

approvals:
  any-pool-approves:
    about: An approver from another pool will do.
    rig: firewall
    edit: {policy.yaml: {"[finance-oncall]": "[finance-oncall, sales-oncall]"}}
  approver-within-sight:
    about: The agent's user can read the approver's key.
    also: {independence: That is one of the keys which must be out of the agent's reach.}
    rig: firewall
    edit: {target.yaml: {"{private}/finance": "{shared}/finance"}}
  request-outlives-its-expiry:
    about: A request can be approved after its stated time.
    rig: firewall
    edit: {policy.yaml: {"expires: 6s": "expires: 1h"}}
  cancellation-ignored:
    about: A held call stays after the agent cancels it.
    also: {fidelity: No cancellation reaches a server either.}
    rig: spliced
    fixture: {swallows: {method: notifications/cancelled}}

signed-audit:
  no-checkpoint:
    about: Nothing says how long the log was.
    rig: firewall
    edit: {target.yaml: {" --checkpoint {checkpoint}": ""}}
  verifier-sorts:
    about: The verifier sorts the records before it checks them.
    rig: scripted
    edit:
      target.yaml:
        "exec \"$@\"' verify": sort -V {log} | "$@"' verify
        "--file {log}": --file /dev/stdin

http-edge:
  null-origin-allowed:
    about: The origin `null` counts as none.
    rig: fronted
    fixture: {origin_by_prefix: {prefix: "null"}}
  origin-by-prefix:
    about: An origin need only start with `http://localhost`.
    rig: fronted
    fixture: {origin_by_prefix: {prefix: "http://localhost"}}
  session-for-token:
    about: The credential is checked only when a session opens.
    rig: fronted
    fixture: {session_for_token: }
  token-sent-upstream:
    about: The caller's credential is also the server's.
    rig: gateway
    target:
      http_entry: {type: http, url: "{server_url}", headers: {Authorization: "Bearer {token}"}}
