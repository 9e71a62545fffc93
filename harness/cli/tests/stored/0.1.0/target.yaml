schema: 1
name: pass-through
kind: firewall
about: Stops nothing
version: echo 1.0
command: env {command}
