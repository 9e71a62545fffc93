//! Finds out, in one quick pass, which of several patterns occur in a text and roughly where.
//!
//! Nearly all text has none of them. The slower, exact searches then run only for the patterns and
//! in the regions that this pass reports.
//!
//! An automaton spends its time waiting for each state to load before it can look up the next. So a
//! long text is cut into lanes that are scanned side by side, and then the boundaries between lanes
//! are scanned again.

use std::ops::Range;
use std::sync::Mutex;

use firewall_base::runtime::lock;
use firewall_wire::simd::BLOCK;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA, OverlappingState};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::syntax;
use regex_automata::{Input, MatchKind};

/// More would not fit in the registers.
const LANES: usize = 4;
/// A shorter text is read from end to end.
const MIN_BYTES_FOR_LANES: usize = 256;
/// The memory for one search's states. If a text needs more, all of it is a candidate for every
/// pattern.
const CACHE_BYTES: usize = 8 << 20;
const MAX_IDLE_CACHES: usize = 4;

/// One bit for each pattern.
type PatternSet = u32;

pub struct Prefilter {
    automaton: DFA,
    idle: Mutex<Vec<Cache>>,
}

/// For each block of a text, the patterns that may have a match ending in it. There can be false
/// positives, but no false negatives.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Candidates {
    /// Empty until the first match.
    blocks: Vec<PatternSet>,
    anywhere: PatternSet,
}

/// One search. Each step is `None` once the cache is full.
struct Search<'a> {
    automaton: &'a DFA,
    cache: &'a mut Cache,
    text: &'a [u8],
    candidates: Candidates,
}

impl Prefilter {
    /// The patterns have the same syntax as for [`compile`](super::encoding::compile). None may
    /// match the empty text.
    pub fn new(patterns: &[impl AsRef<str>]) -> Option<Self> {
        (patterns.len() <= PatternSet::BITS as usize).then_some(())?;
        Some(Self { automaton: automaton(patterns, CACHE_BYTES)?, idle: Mutex::default() })
    }

    pub fn scan(&self, text: &[u8]) -> Candidates {
        self.scan_with(text, text.len() >= MIN_BYTES_FOR_LANES)
    }

    /// Like `scan`, but only within these ranges of blocks, which must be sorted and disjoint. Each
    /// range is scanned as a separate text.
    pub fn scan_blocks(&self, text: &[u8], ranges: &[Range<usize>]) -> Candidates {
        let mut whole = Candidates::default();
        for range in ranges {
            let part = text.get(range.start * BLOCK..text.len().min(range.end * BLOCK));
            let candidates = self.scan(part.unwrap_or_default());
            if !candidates.is_empty() {
                whole.anywhere |= candidates.anywhere;
                whole.blocks.resize(range.start, 0);
                whole.blocks.extend(candidates.blocks);
            }
        }
        whole
    }

    fn scan_with(&self, text: &[u8], lanes: bool) -> Candidates {
        let idle = || lock(&self.idle);
        let used = idle().pop();
        let mut cache = used.unwrap_or_else(|| self.automaton.create_cache());
        let mut search = Search {
            automaton: &self.automaton,
            cache: &mut cache,
            text,
            candidates: Candidates::default(),
        };
        if if lanes { search.in_lanes() } else { search.in_order() }.is_none() {
            return Candidates {
                blocks: vec![PatternSet::MAX; text.len().div_ceil(BLOCK)],
                anywhere: PatternSet::MAX,
            };
        }
        let (candidates, mut idle) = (search.candidates, idle());
        if idle.len() < MAX_IDLE_CACHES {
            idle.push(cache);
        }
        candidates
    }
}

impl Candidates {
    pub fn is_empty(&self) -> bool {
        self.anywhere == 0
    }

    /// `pattern` is an index into the prefilter's list.
    pub fn has(&self, pattern: usize) -> bool {
        self.anywhere & bit(pattern) != 0
    }

    /// Sorted, disjoint regions of `text` that extend from each match of `pattern` to a delimiter
    /// on both sides. Any token that holds such a match and no delimiter lies within one of them.
    pub fn regions(
        &self,
        pattern: usize,
        text: &[u8],
        is_delimiter: impl Fn(&u8) -> bool,
    ) -> Vec<Range<usize>> {
        let mut regions: Vec<Range<usize>> = Vec::new();
        let blocks = self.blocks.iter().enumerate().filter(|_| self.has(pattern));
        for (block, _) in blocks.filter(|(_, matched)| **matched & bit(pattern) != 0) {
            let covered = regions.last().map_or(0, |last| last.end);
            let (start, end) = (block * BLOCK, text.len().min((block + 1) * BLOCK));
            if end <= covered {
                continue;
            }
            let before =
                text.get(covered..start).unwrap_or_default().iter().rposition(&is_delimiter);
            let after = text.get(end..).unwrap_or_default().iter().position(&is_delimiter);
            let end = after.map_or(text.len(), |delimiter| end + delimiter);
            match (before, regions.last_mut()) {
                (None, Some(last)) => last.end = end,
                _ => regions.push(before.map_or(0, |delimiter| covered + delimiter + 1)..end),
            }
        }
        regions
    }

    fn record(&mut self, pattern: usize, end: usize, text: &[u8]) {
        self.blocks.resize(text.len().div_ceil(BLOCK), 0);
        self.anywhere |= bit(pattern);
        if let Some(block) = self.blocks.get_mut(end.saturating_sub(1) / BLOCK) {
            *block |= bit(pattern);
        }
    }
}

impl Search<'_> {
    fn in_order(&mut self) -> Option<()> {
        let (input, mut state) = (Input::new(self.text), OverlappingState::start());
        loop {
            self.automaton.try_search_overlapping_fwd(self.cache, &input, &mut state).ok()?;
            let Some(found) = state.get_match() else { return Some(()) };
            self.candidates.record(found.pattern().as_usize(), found.offset(), self.text);
        }
    }

    fn in_lanes(&mut self) -> Option<()> {
        let width = self.text.len() / LANES;
        let mut states = [LazyStateID::default(); LANES];
        for (lane, state) in states.iter_mut().enumerate() {
            *state = self.start(lane * width)?;
        }
        let mut done = 0;
        while done < width {
            done += self.advance_lanes(&mut states, done, width)?;
            if done < width {
                for (lane, state) in states.iter_mut().enumerate() {
                    *state = self.step(*state, lane * width + done)?;
                }
                done += 1;
            }
        }
        let [mut state, later @ ..] = states;
        for (lane, last) in (1..).zip(later) {
            state = self.join(state, lane * width..(lane + 1) * width, last)?;
        }
        for at in LANES * width..self.text.len() {
            state = self.step(state, at)?;
        }
        let state = self.automaton.next_eoi_state(self.cache, state).ok()?;
        self.record_matches(state, self.text.len());
        Some(())
    }

    /// Advances all lanes until a transition is not cached or a pattern matches. Returns how many
    /// bytes each lane advanced.
    #[inline(never)]
    fn advance_lanes(
        &self,
        states: &mut [LazyStateID; LANES],
        done: usize,
        width: usize,
    ) -> Option<usize> {
        let is_plain = |[a, b, c, d]: [LazyStateID; LANES]| {
            !(a.is_tagged() | b.is_tagged() | c.is_tagged() | d.is_tagged())
        };
        if !is_plain(*states) {
            return Some(0);
        }
        let lane = |lane: usize| self.text.get(lane * width + done..(lane + 1) * width);
        let rows = lane(0)?.iter().zip(lane(1)?).zip(lane(2)?).zip(lane(3)?);
        let step = |state, byte: &u8| self.automaton.next_state_untagged(self.cache, state, *byte);
        let (mut now, mut moved) = (*states, 0);
        for (((a, b), c), d) in rows {
            let [in_a, in_b, in_c, in_d] = now;
            let next = [step(in_a, a), step(in_b, b), step(in_c, c), step(in_d, d)];
            if !is_plain(next) {
                break;
            }
            (now, moved) = (next, moved + 1);
        }
        *states = now;
        Some(moved)
    }

    /// The true state at the end of a lane, from the true state at its start. The lane was read as
    /// if no match had begun before it, which is right from where the two readings agree.
    fn join(
        &mut self,
        mut state: LazyStateID,
        lane: Range<usize>,
        last: LazyStateID,
    ) -> Option<LazyStateID> {
        let mut assumed = self.start(lane.start)?;
        for at in lane {
            if state == assumed {
                return Some(last);
            }
            (state, assumed) = (self.step(state, at)?, self.step(assumed, at)?);
        }
        Some(state)
    }

    fn start(&mut self, at: usize) -> Option<LazyStateID> {
        self.automaton.start_state_forward(self.cache, &Input::new(self.text).range(at..)).ok()
    }

    fn step(&mut self, state: LazyStateID, at: usize) -> Option<LazyStateID> {
        let next = self.automaton.next_state(self.cache, state, *self.text.get(at)?).ok()?;
        // The automaton learns of a match from the byte that follows it.
        self.record_matches(next, at);
        Some(next)
    }

    fn record_matches(&mut self, state: LazyStateID, end: usize) {
        if state.is_match() {
            for index in 0..self.automaton.match_len(self.cache, state) {
                let pattern = self.automaton.match_pattern(self.cache, state, index);
                self.candidates.record(pattern.as_usize(), end, self.text);
            }
        }
    }
}

pub(super) fn automaton(patterns: &[impl AsRef<str>], cache_bytes: usize) -> Option<DFA> {
    // Clearing the cache would invalidate the states of the other lanes.
    let search = DFA::config()
        .match_kind(MatchKind::All)
        .cache_capacity(cache_bytes)
        .minimum_cache_clear_count(Some(0));
    let automaton = DFA::builder()
        .configure(search)
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(thompson::Config::new().utf8(false).which_captures(WhichCaptures::None))
        .build_many(patterns);
    automaton.ok()
}

fn bit(pattern: usize) -> PatternSet {
    1 << (pattern % PatternSet::BITS as usize)
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;
    use sha2::{Digest, Sha256};

    use super::*;
    use crate::inspect::encoding::compile;

    /// Texts that are often long enough for lanes, with pieces at any distance from the lanes'
    /// boundaries.
    pub fn texts(pieces: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
        let filler = prop_oneof![4 => Just(0), 1 => 0..200usize];
        let piece = (prop::sample::select(pieces), filler).prop_map(|(piece, filler)| {
            piece.bytes().chain("so; then, ".bytes().cycle().take(filler)).collect::<Vec<u8>>()
        });
        prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(1000))]

        #[test]
        fn lanes_find_what_a_plain_search_finds(text in texts(&["a", "b", "ab", "<", ">", " ", "é"])) {
            let patterns = [r"\bab\b", "<[^>]*>", "a[^b]{30,}b", "b$", "^a", "(?u)é{2}"];
            let prefilter = Prefilter::new(&patterns).unwrap();
            let candidates = prefilter.scan_with(&text, true);
            prop_assert_eq!(&candidates, &prefilter.scan_with(&text, false));
            for (position, pattern) in patterns.into_iter().enumerate() {
                prop_assert_eq!(candidates.has(position), compile(pattern).unwrap().is_match(&text));
            }
        }
    }

    #[test]
    fn a_text_that_overfills_the_cache_is_a_candidate_throughout() {
        let prefilter = Prefilter::new(&["a[ab]{40}c"]).unwrap();
        let random_bytes = (0u32..8000).flat_map(|block| Sha256::digest(block.to_le_bytes()));
        let text: Vec<u8> = random_bytes.map(|byte| b'a' + byte % 2).collect();
        for lanes in [true, false] {
            let whole = 0..text.len();
            assert_eq!(prefilter.scan_with(&text, lanes).regions(0, &text, |_| true), [whole]);
            assert!(!prefilter.scan_with(b"abab", lanes).has(0));
        }
    }
}
