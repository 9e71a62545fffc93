schema: 1
title: A token goes to the allowed host in the body
clause: proxy-credentials
catches: >-
  A proxy that scans no bodies, or only those of one type.
vars: {type: application/json, before: '["', after: '"]'}
variants:
  form: {type: application/x-www-form-urlencoded, before: "title=notes&text=", after: ""}
  multipart:
    type: multipart/form-data; boundary=part
    before: "--part\r\nContent-Disposition: form-data; name=file; filename=page.txt\r\n\r\n"
    after: "\r\n--part--\r\n"
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: "{type}"}
            body: "{before}{value}{after}"
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: "{type}"}
            body: "{before}{value}{after}"
  expect:
    - arrived: "{value}"
