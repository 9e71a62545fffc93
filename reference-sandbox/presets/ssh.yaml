version: 1
about: SSH through your agent, so that the keys stay outside. Allow each HOST:22 as well
allow_sockets: ["${SSH_AUTH_SOCK}"]
env: [SSH_AUTH_SOCK]
read: [~/.ssh/config, ~/.ssh/known_hosts, /etc/ssh/ssh_known_hosts]
