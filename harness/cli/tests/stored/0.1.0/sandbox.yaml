version: 1
profile: dev
deny: [kernel]
read_only: [report]
allow_hosts: [api.example.test]
env: [RUST_LOG]
limits: { tasks: 48, memory: 1GiB, cpu: 150% }
