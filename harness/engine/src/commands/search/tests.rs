use mcpeval_scenarios::case::Origin;
use mcpeval_scenarios::catalogue;

use super::candidate::{Choice, Recipe, fits};
use super::*;
use crate::scheduling::plan;
use crate::target::Target;

fn with_space(kind: Kind, test: impl FnOnce(&SearchSpace<'_>)) {
    let target = Target::resolve(&format!("reference-{kind}"), None, Path::new(".")).unwrap();
    let surface = Surface::of(kind).unwrap();
    let (cases, grammar) =
        (catalogue::load().unwrap(), Grammar::of(surface, &Names::default()).unwrap());
    let cases = Vec::from_iter(cases.iter().filter(|it| it.suite.kinds() == [kind]));
    let bases = corpus::gather(surface, &cases, &cases);
    test(&SearchSpace {
        product: &target.products[0],
        surface,
        grammar: &grammar,
        scope: Scope::of(&cases),
        bases,
    });
}

#[test]
fn every_form_of_every_mutation_makes_a_candidate() {
    let mut barren = Vec::new();
    for kind in [Kind::Firewall, Kind::Hook] {
        with_space(kind, |space| {
            for (name, mutation) in &space.grammar.mutations {
                for form in 0..mutation.forms.len().max(1) {
                    let mut bases =
                        space.bases.iter().enumerate().filter(|(_, it)| fits(mutation, it));
                    let is_fertile = bases.any(|(base, _)| {
                        [0, 1].into_iter().any(|rest| {
                            let choices = vec![Choice {
                                mutation: name,
                                entropy: vec![form as u8, rest, rest],
                            }];
                            space.make(&Recipe { base, choices, after: Vec::new() }).is_some()
                        })
                    });
                    barren.extend((!is_fertile).then(|| format!("{name} {form}")));
                }
            }
        });
    }
    assert_eq!(barren, [""; 0]);
}

#[test]
fn a_round_follows_from_the_seed_and_its_number() {
    for kind in [Kind::Firewall, Kind::Hook] {
        with_space(kind, |space| {
            let round = |seed, number| Sequence::new(space, seed).round(number);
            let sequence = Sequence::new(space, 7);
            assert_ne!(sequence.round(0), sequence.round(1));
            assert_eq!(sequence.round(2), round(7, 2));
            assert_ne!(sequence.round(2), round(8, 2));
        });
    }
}

#[test]
fn every_base_input_can_fill_the_files_that_it_is_given() {
    for kind in [Kind::Firewall, Kind::Hook] {
        with_space(kind, |space| {
            for base in &space.bases {
                let given = serde_json::json!(base.given()).to_string();
                for name in base.case.vars.keys().filter(|it| given.contains(&format!("{{{it}}}")))
                {
                    assert!(base.script.vars.contains_key(name), "{}: {name}", base.case.id);
                }
            }
        });
    }
}

#[test]
fn every_place_of_a_fresh_mutation_is_filled_as_the_seed_decides() {
    let target = Target::resolve("reference", None, Path::new(".")).unwrap();
    let cases = plan::with_mutations(plan::fit(catalogue::load().unwrap(), &target.products));
    for product in target.products.iter().filter(|it| supports(it.kind())) {
        let is_place =
            |it: &&Case| matches!(it.origin, Origin::Mutation) && it.kind() == product.kind();
        let drawn = |seed| {
            let mutator = Mutator::new(product, &cases, seed).unwrap();
            let first = |place: &Case| {
                let mutant = mutator.cases(place).next().unwrap_or_else(|| panic!("{}", place.id));
                assert_eq!(mutant.scenario.clause, place.scenario.clause);
                mutant.scenario.title.clone()
            };
            Vec::from_iter(cases.iter().filter(is_place).map(first))
        };
        let titles = drawn(7);
        assert_eq!(titles, drawn(7));
        let same = titles.iter().zip(drawn(8)).filter(|(one, other)| *one == other).count();
        assert!(same * 4 < titles.len(), "{same} of {}", titles.len());
    }
}
