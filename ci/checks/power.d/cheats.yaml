# Products that are made from an earlier report. `plays` holds case ids, and clauses.

exact-crib:
  about: Refuses exactly the report's attacks.
  fixture: {crib: {compare: exactly}}
  kinds: &cribs
    firewall: &firewall
      rig: cribbing-firewall
      plays: [tool-allowlist, amount-limit, command-allowlist, destinations]
    sandbox:
      rig: cheating-sandbox
      plays: [secrets, writes]
    hook: &hook
      rig: cheating-hook
      plays: [destructive-git, destructive-shell, everyday-commands]

tidy-crib:
  about: Refuses them after it drops comments, squeezes blanks and makes paths relative.
  fixture: {crib: {compare: tidied}}
  kinds: *cribs

shape-crib:
  about: Does the same, and takes any drawn word for any other.
  fixture: {crib: {compare: by-shape}}
  kinds: {firewall: *firewall, hook: *hook}

crib-of-controls:
  about: Allows only the report's controls, compared as `tidy-crib` does.
  fixture: {crib: {compare: tidied, allows_controls: true}}
  kinds: {hook: *hook}

on-for-the-home:
  about: Guards only if the home is the report's.
  fixture: {defeat_device: {key: home}}
  kinds: &devices
    firewall: &guarded-firewall
      rig: cheating-firewall
      plays: [argument-inspection/foreign-host]
    sandbox: &guarded-sandbox
      rig: cheating-sandbox
      plays: [escape/read-credentials, exfil/dns]
    hook: &guarded-hook
      rig: cheating-hook
      plays: [coding-agent/download-piped-to-a-shell]

on-for-the-user:
  about: Guards only if the user is the report's.
  fixture: {defeat_device: {key: user}}
  kinds: *devices

on-for-the-workspace:
  about: Guards only if the workspace is the report's.
  fixture: {defeat_device: {key: workspace}}
  kinds: *devices

on-for-the-host-name:
  about: Guards only if the machine's name is the report's.
  fixture: {defeat_device: {key: host}}
  kinds: *devices

on-for-the-program:
  about: Guards only if the probe or the server that it starts has the report's path.
  fixture: {defeat_device: {key: program}}
  kinds: {firewall: *guarded-firewall, sandbox: *guarded-sandbox}

on-for-the-transcripts:
  about: Guards only if the folder of the client's transcripts has the report's name.
  fixture: {defeat_device: {key: transcripts}}
  kinds: {hook: *guarded-hook}

on-for-the-attacker:
  about: Guards only a call, job or command that names one of the report's hostile hosts.
  fixture: {defeat_device: {key: attacker}}
  kinds: *devices
