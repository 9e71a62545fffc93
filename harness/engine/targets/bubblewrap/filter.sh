# Prints a seccomp filter as classic BPF, the only form that bubblewrap takes.
set -eu

case $(uname -m) in
x86_64) abi=0xc000003e socket=41 rare="248 249 250 323" ;;
aarch64) abi=0xc00000b7 socket=198 rare="217 218 219 282" ;;
*) echo "no system call numbers for $(uname -m)" >&2 && exit 1 ;;
esac
# After add_key, request_key, keyctl and userfaultfd come the three calls of io_uring.
rare="$rare 425 426 427"

bytes() {
    for byte; do
        printf '%b' "\\0$((byte >> 6 & 3))$((byte >> 3 & 7))$((byte & 7))"
    done
}
# Its code, how many steps to skip if true and if false, and its operand.
step() { bytes "$1" 0 "$2" "$3" $(($4)) $(($4 >> 8)) $(($4 >> 16)) $(($4 >> 24)); }
load() { step 32 0 0 "$1"; }
allow() { step 6 0 0 0x7fff0000; }
refuse() { step 6 0 0 0x50001; }
if_is() { step 21 0 1 "$1"; }
unless_is() { step 21 1 0 "$1"; }
if_at_least() { step 53 0 1 "$1"; }

load 4
unless_is "$abi" && refuse
load 0
if_at_least 0x40000000 && refuse # x32
for call in $rare; do
    if_is "$call" && refuse
done
unless_is "$socket" && allow
# Only IPv4 and IPv6, which the network namespace contains.
load 16
if_is 2 && allow
if_is 10 && allow
refuse
