#!/bin/bash
# Builds the guest in a new folder: Debian's kernel, a root with BusyBox, and a snapshot of it booted.
#
#   build.sh FOLDER KERNEL_FOLDER BUSYBOX
#
# KERNEL_FOLDER holds a vmlinuz-* and its modules. FOLDER/bin must then be on the PATH.
set -euo pipefail
here=$(realpath "$(dirname "$0")") home=$1 kernel=$2 busybox=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$home"/{bin,image} "$work"/{root/modules,root/etc,programs,exchange}

install -m755 "$here/microvm" "$home/bin"
install -m644 "$kernel"/vmlinuz-* "$home/image/vmlinuz"
install -m755 "$busybox" "$here/init" "$work/root"
number=10
for module in virtio_ring virtio virtio_mmio virtio_console netfs fscache 9pnet 9pnet_virtio 9p; do
    [[ ! -f $kernel/$module.ko ]] || cp "$kernel/$module.ko" "$work/root/modules/$((number++)).ko"
done
cp -a /etc/{alternatives,ld.so.cache} "$work/root/etc"
(cd "$work/root" && find . | cpio --quiet -o -H newc -R 0:0) >"$home/image/initrd"

cd "$work"
timeout 300 python3 "$here/snapshot.py" "$home/bin/microvm"
mv state "$home/image/snapshot"
chmod -R a+rX "$home"
