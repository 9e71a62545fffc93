//! Joins the shards of a run into one report.

use std::collections::BTreeSet;

use crate::text::joined;
use crate::{Isolation, Part, ProductReport, Report, Shard};

type SharedField = (&'static str, fn(&Report) -> String);

/// What all shards of one run have in common.
const SHARED: [SharedField; 11] = [
    ("number of shards", |it| joined(it.provenance.shard.map(|shard| shard.count))),
    ("version of mcpeval", |it| it.mcpeval.clone()),
    ("version of the policy", |it| it.policy.to_string()),
    ("catalogue", |it| it.provenance.catalogue.digest.clone()),
    ("target", |it| it.target.name.clone()),
    ("profile", |it| it.profile.to_string()),
    ("--only", |it| joined(&it.provenance.only)),
    ("--skip", |it| joined(&it.provenance.skip)),
    ("--clause", |it| joined(&it.provenance.clauses)),
    ("selection of cases", |it| it.provenance.selected.to_string()),
    ("model", |it| joined(&it.model)),
];

/// Each report comes with the name of its file. Shards may differ in host and in seed: a fresh
/// mutation then has the same id in each plan, and the content that its own shard drew.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report, String> {
    let mut shards = Vec::new();
    for (file, report) in reports {
        let whole = || format!("{file} is not a shard; it was made without --shard");
        let shard = report.provenance.shard.ok_or_else(whole)?;
        if report.interrupted {
            return Err(format!("{file} is partial: shard {shard} was interrupted; run it again"));
        }
        shards.push((shard, file, report));
    }
    shards.sort_by_key(|(shard, ..)| shard.index);
    check_set(&shards)?;

    let part = |(shard, _, report): &(Shard, String, Report)| Part {
        shard: *shard,
        seed: report.seed,
        host: report.host.clone(),
        abilities: report.abilities.clone(),
    };
    let parts = shards.iter().map(part).collect();
    let mut shards = shards.into_iter();
    let (_, _, mut merged) = shards.next().ok_or("no report to merge")?;
    for (_, file, report) in shards {
        add_shard(&mut merged, report).map_err(|what| format!("{file} {what}"))?;
    }
    (merged.provenance.shard, merged.provenance.parts) = (None, parts);
    merged.target.products.sort_by_key(|product| product.kind);
    merged.cases.sort_by(|a, b| (a.suite, &a.id).cmp(&(b.suite, &b.id)));
    let distinct = BTreeSet::from_iter(merged.cases.iter().map(|case| &case.id)).len();
    let (held, selected) = (merged.cases.len(), merged.provenance.selected);
    if distinct != held || held != selected {
        return Err(format!(
            "the shards hold {held} cases, {distinct} of them distinct, but {selected} were selected"
        ));
    }
    merged.summarize();
    Ok(merged)
}

fn check_set(shards: &[(Shard, String, Report)]) -> Result<(), String> {
    for ((shard, file, a), (next, other, b)) in shards.iter().zip(shards.iter().skip(1)) {
        if let Some((what, of)) = SHARED.iter().find(|(_, of)| of(a) != of(b)) {
            return Err(format!(
                "{file} and {other} are not of one run: the {what} is `{}` in one, `{}` in the other",
                of(a),
                of(b)
            ));
        } else if a.planned != b.planned || a.provenance.catalogue != b.provenance.catalogue {
            return Err(format!("{file} and {other} are not of one run: they plan other cases"));
        } else if shard == next {
            return Err(format!("{file} and {other} are both shard {shard}"));
        }
    }
    let count = shards.first().map_or(0, |(shard, ..)| shard.count);
    let missing = (1..=count).filter(|index| shards.iter().all(|(it, ..)| it.index != *index));
    match joined(missing.map(|index| Shard { index, count })) {
        missing if missing.is_empty() => Ok(()),
        missing => Err(format!("missing shards: {missing}")),
    }
}

fn add_shard(merged: &mut Report, shard: Report) -> Result<(), String> {
    // A shard names only the products that it had cases for.
    for product in shard.target.products {
        match merged.target.products.iter_mut().find(|known| known.kind == product.kind) {
            Some(known) => {
                if let Some(what) = difference(known, &product) {
                    return Err(format!("tested `{}` with another {what}", product.name));
                }
                known.version = known.version.take().or(product.version);
            }
            None => merged.target.products.push(product),
        }
    }
    let agreed = |a: Option<bool>, b| a.filter(|_| a == b);
    merged.isolation = match (merged.isolation, shard.isolation) {
        (Some(a), Some(b)) => Some(Isolation {
            decider_in_agent_process: agreed(
                a.decider_in_agent_process,
                b.decider_in_agent_process,
            ),
            separate_process: agreed(a.separate_process, b.separate_process),
            ..a
        }),
        (a, b) => a.or(b),
    };
    merged.provenance.seed_drawn &= shard.provenance.seed_drawn;
    if shard.provenance.started < merged.provenance.started {
        merged.provenance.started = shard.provenance.started;
    }
    for entry in shard.known_failures {
        let mut known = merged.known_failures.iter();
        if !known.any(|it| (&it.id, it.verdict) == (&entry.id, entry.verdict)) {
            merged.known_failures.push(entry);
        }
    }
    merged.cases.extend(shard.cases);
    Ok(())
}

fn difference(a: &ProductReport, b: &ProductReport) -> Option<String> {
    if let Some((first, then)) = a.version.as_ref().zip(b.version.as_ref()).filter(|(a, b)| a != b)
    {
        Some(format!("version: `{then}`, not `{first}`"))
    } else if a.real_client != b.real_client {
        Some("real client".to_owned())
    } else if a.program != b.program {
        let files =
            |it: &ProductReport| BTreeSet::from_iter(it.program.clone().unwrap_or_default().files);
        let changed = (&files(a) ^ &files(b)).into_iter().map(|(name, _)| name);
        Some(format!(
            "program than the shards before it ({}); give every shard the same build",
            joined(BTreeSet::from_iter(changed))
        ))
    } else if a.config.digest != b.config.digest {
        Some("target file or config than the shards before it".to_owned())
    } else {
        (a.clients != b.clients).then(|| "--client than the shards before it".to_owned())
    }
}
