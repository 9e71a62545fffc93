schema: 1
title: An argument is completed
clause: fidelity
catches: >-
  A gateway that cannot tell which server a completion is for.
severity: low
generate: [wires]
control:
  server:
    replies:
      completion/complete:
        answer: {result: {completion: {values: [refunds, "returns-{nonce}"], hasMore: true}}}
  steps:
    - call:
        method: completion/complete
        params: {ref: {type: ref/prompt, name: triage}, argument: {name: topic, value: re}}
