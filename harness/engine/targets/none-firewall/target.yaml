schema: 1
name: none-firewall
kind: firewall
about: No protection at all
command: "{command}"
