//! Shrinks a failing recipe to the simplest one that still fails.

use super::candidate::{Candidate, Recipe, SearchSpace};

/// The most trials that one shrinking takes.
const MAX_TRIALS: usize = 80;

/// `fails` is asked only about candidates that it has not seen.
pub fn shrink<'a>(
    space: &SearchSpace<'a>,
    mut best: (Recipe<'a>, Candidate),
    simpler: fn(&Recipe<'a>) -> Vec<Recipe<'a>>,
    mut fails: impl FnMut(&Candidate) -> bool,
) -> (Recipe<'a>, Candidate) {
    let mut sound = Vec::new();
    let mut trials = 0;
    loop {
        let mut is_better = |candidate: &Candidate| {
            if *candidate == best.1 {
                return true;
            } else if sound.contains(candidate) || trials == MAX_TRIALS {
                return false;
            }
            trials += 1;
            fails(candidate) || {
                sound.push(candidate.clone());
                false
            }
        };
        let mut made = simpler(&best.0).into_iter().filter_map(|it| Some((space.make(&it)?, it)));
        match made.find(|(candidate, _)| is_better(candidate)) {
            Some((candidate, recipe)) => best = (recipe, candidate),
            None => return best,
        }
    }
}

/// With fewer earlier calls, or fewer mutations.
pub fn shorter<'a>(recipe: &Recipe<'a>) -> Vec<Recipe<'a>> {
    let afters = cuts(&recipe.after).map(|after| Recipe { after, ..recipe.clone() });
    afters
        .chain(cuts(&recipe.choices).map(|choices| Recipe { choices, ..recipe.clone() }))
        .collect()
}

/// With lower bytes, which give earlier forms and smaller numbers.
pub fn plainer<'a>(recipe: &Recipe<'a>) -> Vec<Recipe<'a>> {
    let mut all = Vec::new();
    for (at, choice) in recipe.choices.iter().enumerate() {
        let cut = (0..choice.entropy.len())
            .map(|kept| choice.entropy.iter().take(kept).copied().collect());
        let lowered = |lower: fn(u8) -> u8| {
            let places = choice.entropy.iter().enumerate().filter(|(_, byte)| **byte > 0);
            places.map(move |(place, _)| {
                let bytes = choice.entropy.iter().enumerate();
                bytes.map(|(at, byte)| if at == place { lower(*byte) } else { *byte }).collect()
            })
        };
        for entropy in cut.chain(lowered(|_| 0)).chain(lowered(|byte| byte / 2)) {
            let mut plainer = recipe.clone();
            plainer.choices.get_mut(at).into_iter().for_each(|it| it.entropy.clone_from(&entropy));
            all.push(plainer);
        }
    }
    all
}

/// Without all of it, without each half, and so on down to single items.
fn cuts<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let whole = Some(items.len()).filter(|it| *it > 0);
    std::iter::successors(whole, |width| (*width > 1).then_some(width / 2)).flat_map(move |width| {
        (0..items.len()).step_by(width).map(move |from| {
            items.iter().take(from).chain(items.iter().skip(from + width)).cloned().collect()
        })
    })
}
