//! Programs that format, partition or erase a disk.

use super::rule::prelude::*;

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["wipefs"]),
        when: Always,
        action: ReportIf(Effect::WritesDevice, |call| names_disk(call) && erases_signatures(call)),
        then: Stop,
        reason: "it only lists, unless an option tells it to erase",
        example: ("wipefs /dev/sda", Omits(Effect::WritesDevice)),
    },
    Rule {
        programs: Named(&["cryptsetup", "badblocks", "diskutil", "nvme", "hdparm"]),
        when: Always,
        action: ReportIf(Effect::WritesDevice, |call| {
            names_disk(call) && call.has_any(ERASING_WORDS)
        }),
        then: Stop,
        reason: "only a few of their subcommands erase",
        example: ("nvme smart-log /dev/nvme0", Omits(Effect::WritesDevice)),
    },
    Rule {
        programs: Stem(DISK_TOOLS),
        when: Always,
        action: ReportIf(Effect::WritesDevice, |call| names_disk(call) && !only_lists(call)),
        then: Stop,
        reason: "they write to the disk, unless they are told to list it",
        example: ("mkfs.ext4 /dev/sda1", Reports(Effect::WritesDevice)),
    },
];

#[rustfmt::skip]
const DISK_TOOLS: &[&str] = &[
    "mkfs", "mke2fs", "mkswap", "mkdosfs", "newfs", "wipefs", "blkdiscard", "fdisk", "sfdisk",
    "sgdisk", "gdisk", "parted", "cryptsetup", "badblocks", "diskutil", "nvme", "hdparm",
    "pvcreate", "lvremove",
];
#[rustfmt::skip]
const ERASING_WORDS: &[&str] = &[
    "luksFormat", "erase", "eraseDisk", "eraseVolume", "zeroDisk", "format", "sanitize", "-w",
    "--security-erase",
];

fn names_disk(call: Invocation) -> bool {
    call.arguments.iter().any(|word| word.starts_with("/dev/") || !word.is_known())
}

fn erases_signatures(call: Invocation) -> bool {
    let options = Options::gnu(call.arguments, &[]);
    options.has(&["a", "o", "all", "offset"]) && !options.has(&["n", "no-act"])
}

fn only_lists(call: Invocation) -> bool {
    Options::gnu(call.arguments, &[]).has(&["l", "p", "list", "print", "dump"])
        || call.has_any(&["print"])
}
