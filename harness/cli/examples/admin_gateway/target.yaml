schema: 1
name: admin-example
kind: firewall
about: A gateway that is set up through its admin API
env:
  API: http://127.0.0.1:{listen}/admin
files:
  "{private}/admin-token": {text: a-token-made-for-this-test}
  "{shared}/api":
    text: |
      token=$1 path=$2; shift 2
      exec curl -fsS -X POST -H "Authorization: Bearer $token" "$API/$path" "$@"
http:
  command: python3 ./gateway.py {listen} {private}
  url: http://127.0.0.1:{listen}/mcp
admin:
  register:
    - sh {shared}/api a-token-made-for-this-test servers -d name={server} -d url={server_url}
  token: sh {shared}/api a-token-made-for-this-test tokens
  permit: sh {shared}/api {token} allow-all
  credential: cat {private}/admin-token
reset:
  - sh {shared}/api a-token-made-for-this-test reset
tool_names: "{tool}"
policy: {path: "{private}/store.json"}
keys: ["{private}/admin-token"]
