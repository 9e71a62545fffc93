//! Adds what the lab was doing to the error of a system call.

use std::io;

pub trait WithContext<T> {
    fn with_context(self, what: impl std::fmt::Display) -> io::Result<T>;
}

impl<T, E: Into<io::Error>> WithContext<T> for Result<T, E> {
    fn with_context(self, what: impl std::fmt::Display) -> io::Result<T> {
        self.map_err(|error| {
            let error = error.into();
            io::Error::new(error.kind(), format!("{what}: {error}"))
        })
    }
}
