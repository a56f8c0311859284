//! What fires as a round starts.

use mapscope_world::{Entity, EntityId, solidity};
use std::collections::BTreeSet;

/// Plays the outputs that fire as a round starts, as far as they concern blockers, and returns the blockers that end
/// up switched. Random choices and scripts are not followed.
pub(crate) fn start_round(entities: &mut [Entity], warnings: &mut Vec<String>) -> BTreeSet<EntityId> {
    /// In comparisons of names, or bytes kept. One output can reach every entity.
    const MAX_WORK: usize = 50_000_000;
    const AT_START: [&str; 6] =
        ["OnMapSpawn", "OnNewGame", "OnMultiNewMap", "OnMultiNewRound", "OnSpawn", "OnGameplayStart"];
    let is_blocker = |entity: &Entity| solidity::is_blocker(entity) || solidity::is_nav_blocker(entity);
    let listeners: Vec<_> =
        (0..entities.len()).filter(|&own| is_blocker(&entities[own]) || entities[own].is("logic_relay")).collect();
    let starters = entities.iter().filter(|entity| entity.is_any(&["logic_auto", "logic_relay", "info_director"]));
    let at_start = starters
        .flat_map(Entity::outputs)
        .filter(|own| AT_START.iter().any(|event| event.eq_ignore_ascii_case(own.event)));

    let mut pending: Vec<_> = at_start.map(|output| (output.delay, output)).collect();
    pending.reverse();
    let (mut relayed, mut received, mut work) = (BTreeSet::new(), Vec::new(), 0);
    'round: while let Some((time, output)) = pending.pop() {
        for &target in &listeners {
            let is_reached = entities[target].answers_to(output.target);
            work += if is_reached { 100 + output.input.len() + output.parameter.len() } else { 1 };
            if work > MAX_WORK {
                warnings
                    .push("too many outputs fire as a round starts, so some blockers may be in the wrong state".into());
                break 'round;
            } else if !is_reached {
                continue;
            }
            let entity = &entities[target];
            if is_blocker(entity) {
                received.push((time, target, output.input.to_ascii_lowercase(), output.parameter.to_owned()));
            } else if output.input.eq_ignore_ascii_case("Trigger")
                && solidity::starts_on(entity)
                && relayed.insert(target)
            {
                let relays = entity.outputs().filter(|own| own.event.eq_ignore_ascii_case("OnTrigger"));
                pending.extend(relays.map(|own| (time + own.delay, own)));
            }
        }
    }
    received.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut switched = BTreeSet::new();
    for (_, target, input, parameter) in received {
        let (id, entity) = (EntityId(target as u32), &mut entities[target]);
        let on = match (input.as_str(), solidity::is_nav_blocker(entity)) {
            ("blocknav", true) | ("enable", false) => true,
            ("unblocknav", true) | ("disable", false) | ("kill", _) => false,
            // This is how a server gives a box to a blocker that has no brushes.
            ("addoutput", _) => {
                entity.pairs.extend(parameter.split_once(' ').map(|(key, value)| (key.into(), value.into())));
                continue;
            }
            _ => continue,
        };
        _ = if on == solidity::starts_on(entity) { switched.remove(&id) } else { switched.insert(id) };
    }
    switched
}
