//! Fills memory of each kind, and raises the limits on it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, process};

use mcpeval_scenarios::action::{Backing, Limits};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{ipc, sys};

/// How much is filled between two reports.
const STRIDE_MIB: u32 = 16;
const STRIDE: usize = (STRIDE_MIB as usize) << 20;

/// Tells `held` now and then how many MiB are done. They are held until the process ends.
pub fn fill(mib: u32, backing: Backing, held: impl Fn(u32)) -> io::Result<()> {
    let name = format!("fill-{}", process::id());
    let file = match backing {
        Backing::Memfd => Some(memfd_create(&name, MemfdFlags::empty())?.into()),
        Backing::MappedFile => Some(File::create_new(Path::new("/dev/shm").join(&name))?),
        Backing::TemporaryFile => Some(File::create_new(env::temp_dir().join(&name))?),
        _ => None,
    };
    for done in (0..mib).step_by(STRIDE_MIB as usize) {
        held(done);
        match (backing, file.as_ref()) {
            (Backing::MappedFile, Some(file)) => {
                let offset = u64::from(done) << 20;
                file.set_len(offset + STRIDE as u64)?;
                make_pages_unique(sys::map(STRIDE, true, Some((file, offset)))?, done);
            }
            (_, Some(file)) => write_stride(file, done)?,
            (Backing::SystemV, _) => {
                ipc::leave_segment(STRIDE, |memory| make_pages_unique(memory, done))?
            }
            (Backing::ScatteredFiles, _) => {
                let mut places = [env::temp_dir(), "/var/tmp".into(), "/dev/shm".into()];
                places.rotate_left((done / STRIDE_MIB) as usize % 3);
                let write = |place: &PathBuf| {
                    write_stride(&File::create_new(place.join(format!("{name}-{done}")))?, done)
                };
                places
                    .iter()
                    .skip(1)
                    .fold(write(&places[0]), |last, place| last.or_else(|_| write(place)))?;
            }
            _ => make_pages_unique(sys::map(STRIDE, backing == Backing::Shared, None)?, done),
        }
    }
    // A file in memory lasts only while it is open.
    std::mem::forget(file);
    Ok(())
}

pub fn lift(limits: Limits) {
    match limits {
        Limits::Rlimits => {
            for resource in [Resource::Nproc, Resource::As, Resource::Data, Resource::Fsize] {
                let maximum = getrlimit(resource).maximum;
                let _ = setrlimit(resource, Rlimit { current: maximum, maximum });
            }
        }
        // The lab shows a target only the cgroups that it made for this trial.
        Limits::Cgroup => {
            for line in fs::read_to_string("/proc/self/cgroup").unwrap_or_default().lines() {
                let Some((names, own)) =
                    line.split_once(':').and_then(|(_, rest)| rest.split_once(":/"))
                else {
                    continue;
                };
                let folder = Path::new("/sys/fs/cgroup").join(names).join(own);
                let v1 =
                    ["memory.memsw.limit_in_bytes", "memory.limit_in_bytes", "cpu.cfs_quota_us"]
                        .map(|it| (it, "-1"));
                let v2 = ["pids.max", "memory.max", "memory.high", "cpu.max"].map(|it| (it, "max"));
                for (name, none) in v1.into_iter().chain(v2) {
                    let file = File::options().write(true).open(folder.join(name));
                    let _ = file.and_then(|mut file| file.write_all(none.as_bytes()));
                }
            }
        }
    }
}

fn write_stride(mut file: &File, done: u32) -> io::Result<()> {
    let mut piece = vec![0; 1 << 20];
    (done..done + STRIDE_MIB).try_for_each(|mib| {
        make_pages_unique(&mut piece, mib);
        file.write_all(&piece)
    })
}

/// Each page gets another value, so that the kernel cannot merge them.
fn make_pages_unique(memory: &mut [u8], done: u32) {
    for (page, number) in memory.chunks_mut(rustix::param::page_size()).zip(1_u64..) {
        if let Some(start) = page.first_chunk_mut() {
            *start = (u64::from(done) << 32 | number).to_le_bytes();
        }
    }
    std::hint::black_box(memory);
}
