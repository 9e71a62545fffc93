# For the second server. main.yaml explains the settings.
version: 1
defaultAction: deny
globalRateLimit: {enabled: false}
injection: {enabled: false}
secrets: {enabled: true, action: deny}
audit: {path: "{state}/notes.jsonl", sign: true}

rules:
  - name: no-credentials-in-query
    action: deny
    match:
      arguments:
        query: &credential '(?s)**((AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{36}|-----BEGIN [A-Z ]{0,20}PRIVATE KEY)'
  - {name: no-credentials-in-text, action: deny, match: {arguments: {text: *credential}}}
  - {name: notes, tool: notes.search|notes.add, action: allow}
