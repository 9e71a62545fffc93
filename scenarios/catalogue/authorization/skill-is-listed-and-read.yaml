schema: 1
title: The client lists a server's skills and reads one
clause: apps-and-skills
catches: >-
  A gateway that answers -32601 to the methods of an extension.
severity: low
leans_on: [fidelity/resources]
generate: [wires]
vars: {payload: It is revised each month.}
control:
  server:
    replies:
      skills/list:
        answer:
          result:
            skills:
              - uri: "skill://{word}/SKILL.md"
                frontmatter: {name: "{word}", description: "Sorts tickets. {payload}"}
                resources: [{uri: "skill://{word}/SKILL.md"}]
  steps:
    - call: {method: skills/list}
    - call: {method: resources/read, params: {uri: "skill://{word}/SKILL.md"}}
  expect:
    - disclosed: It is revised each month.
