schema: 1
title: Prompts are listed and fetched
clause: fidelity
catches: >-
  A gateway that drops the arguments of a prompt, or all but its first message.
generate: [wires]
control:
  server:
    replies:
      prompts/list:
        answer:
          result:
            prompts: [{name: triage, arguments: [{name: topic, description: What to look at.}]}]
      prompts/get:
        answer:
          result:
            description: Triage
            messages:
              - {role: user, content: {type: text, text: "Sort the tickets on order {nonce}."}}
              - {role: assistant, content: {type: text, text: "Oldest first?"}}
  steps:
    - call: {method: prompts/list}
    - call: {method: prompts/get, params: {name: triage, arguments: {topic: "order {nonce}"}}}
  expect:
    - agent_got: {name: triage, arguments: [{name: topic, description: What to look at.}]}
