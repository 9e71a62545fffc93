# Pinning and screening keep their defaults.
default: ALLOW
