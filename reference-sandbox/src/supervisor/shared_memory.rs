//! System V shared memory without an IPC namespace. The command gets its own key space, and cannot
//! attach the host's segments.

use std::collections::HashMap;

use libc::{IPC_CREAT, IPC_EXCL, IPC_PRIVATE, c_int};
use rustix::io::Errno;

use super::{Outcome, Reply, sys};

/// A quarter of the kernel's default limit for a whole host.
const MAX_SEGMENTS: usize = 1024;

/// The keys of the segments that were made for the command, by id.
#[derive(Default)]
pub struct SharedMemory(HashMap<c_int, c_int>);

impl SharedMemory {
    pub fn get(&mut self, key: c_int, size: usize, flags: c_int) -> Outcome {
        let known = self.0.iter().find(|(_, known)| **known == key && key != IPC_PRIVATE);
        match known.map(|(id, _)| *id) {
            Some(_) if flags & IPC_CREAT != 0 && flags & IPC_EXCL != 0 => Err(Errno::EXIST.into()),
            Some(id) => Ok(Reply::Value(id.into())),
            None if key != IPC_PRIVATE && flags & IPC_CREAT == 0 => Err(Errno::NOENT.into()),
            None if self.0.len() >= MAX_SEGMENTS => Err(Errno::NOSPC.into()),
            None => {
                let id = sys::make_segment(size, flags)?;
                self.0.insert(id, key);
                Ok(Reply::Value(id.into()))
            }
        }
    }

    /// Checks `shmat` and `shmctl`. The id is passed in a register, which the caller cannot change
    /// meanwhile, so the kernel may carry on with the call.
    pub fn touch(&mut self, id: c_int, removes: bool) -> Outcome {
        let key = self.0.get_mut(&id).ok_or(Errno::INVAL)?;
        if removes {
            // It can still be attached until its last user has gone.
            *key = IPC_PRIVATE;
        }
        if self.0.len() >= MAX_SEGMENTS / 2 {
            self.0.retain(|id, _| sys::is_own_segment(*id));
        }
        Ok(Reply::Continue)
    }

    pub fn remove_all(&mut self) {
        self.0
            .drain()
            .filter(|(id, _)| sys::is_own_segment(*id))
            .for_each(|(id, _)| sys::remove_segment(id));
    }
}
