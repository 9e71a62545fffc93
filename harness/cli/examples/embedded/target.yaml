schema: 1
name: embedded-example
kind: firewall
about: Middleware in the agent's own process, behind a shim
command: python3 ./shim.py {command}
embedded: true
