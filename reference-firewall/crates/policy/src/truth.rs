//! Three-valued logic, in which conditions are evaluated.

/// `Unclear` is what keeps a malformed value from slipping between a test and its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Unclear,
    Yes,
}

impl Truth {
    /// Stops at the first `No`, so that costly tests run only where they matter.
    pub fn all(mut truths: impl Iterator<Item = Self>) -> Self {
        let weakest =
            truths.try_fold(Self::Yes, |kept, next| (next != Self::No).then_some(kept.min(next)));
        weakest.unwrap_or(Self::No)
    }

    pub fn any(truths: impl Iterator<Item = Self>) -> Self {
        truths.max().unwrap_or(Self::No)
    }

    /// As `any`, where `None` could turn out to be anything.
    pub fn any_if_known(truths: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let truths: Vec<_> = truths.collect();
        let known = Self::any(truths.iter().flatten().copied());
        (known == Self::Yes || !truths.contains(&None)).then_some(known)
    }

    /// What they all say, or unclear if they differ: one bad item among good ones must trip a
    /// denylist and fail an allowlist.
    pub fn unanimous(truths: impl Iterator<Item = Self>) -> Self {
        truths.reduce(|a, b| if a == b { a } else { Self::Unclear }).unwrap_or(Self::No)
    }

    pub fn of(known: Option<bool>) -> Self {
        match known {
            Some(true) => Self::Yes,
            Some(false) => Self::No,
            None => Self::Unclear,
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            Self::Unclear => Self::Unclear,
        }
    }
}
