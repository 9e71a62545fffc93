# Imports an image that has only the links and the settings that the host's programs need.
set -eu
cd /
tar -c --owner 0 --group 0 --ignore-failed-read bin sbin lib lib64 etc/ld.so.cache etc/os-release \
    etc/protocols etc/services | podman import --quiet - localhost/base >&2
