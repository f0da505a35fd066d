use serde_json::{Value, json};

use crate::support::{Folder, gzip};

fn wholes(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn doubles(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// A chain that leaves state 0 by two branches, of 0.1 and 0.3, with the rewards 8 and 4.
fn archive(edit: impl Fn(&mut Value), replaced: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut index = json!({
        "format-version": 1, "format-revision": 0,
        "transition-system": {
            "time": "discrete", "#players": 0, "#states": 2, "#initial-states": 1, "#choices": 2, "#branches": 4,
            "#choice-actions": 0, "#branch-actions": 0, "#observations": 0,
            "branch-probability-type": { "type": "double" },
        },
        "annotations": {
            "aps": { "a": { "alias": "Done", "applies-to": ["states"], "type": { "type": "bool" } } },
            "rewards": { "1": { "applies-to": ["branches"], "type": { "type": "double", "size": 64 } } },
        },
    });
    edit(&mut index);
    let members = [
        ("index.json", index.to_string().into_bytes()),
        ("choice-to-branches.bin", wholes(&[0, 3, 4])),
        ("branch-to-target.bin", wholes(&[1, 0, 1, 1])),
        ("branch-to-probability.bin", doubles(&[0.1, 0.6, 0.3, 1.0])),
        ("state-is-initial.bin", wholes(&[1])),
        ("annotations/aps/a/states/values.bin", wholes(&[2])),
        ("annotations/rewards/1/branches/values.bin", doubles(&[8.0, 0.0, 4.0, 0.0])),
    ];
    let mut builder = tar::Builder::new(Vec::new());
    for member in &members {
        let (name, bytes) = replaced.iter().find(|(name, _)| *name == member.0).unwrap_or(member);
        let mut header = tar::Header::new_ustar();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

fn with_system(key: &str, value: Value, replaced: &[(&str, Vec<u8>)]) -> Folder {
    Folder::with("m.umb", archive(|index| index["transition-system"][key] = value.clone(), replaced))
}

#[test]
fn parallel_branches_add_up_and_keep_their_rewards() {
    for bytes in [archive(|_| {}, &[]), gzip(&archive(|_| {}, &[]))] {
        let folder = Folder::with("m.umb", bytes);
        assert_eq!(folder.exact("m.umb", "time to Done"), ["5/2", "5/2"]);
        assert_eq!(folder.exact("m.umb", "cost reward to Done"), ["5", "5"]);
    }
}

#[test]
fn rationals_are_exact() {
    let thirds = [("branch-to-probability.bin", wholes(&[1, 3, 1, 3, 1, 3, 1, 1]))];
    let folder = with_system("branch-probability-type", json!({ "type": "rational" }), &thirds);
    assert_eq!(folder.exact("m.umb", "time to Done"), ["3/2", "3/2"]);
}

#[test]
fn other_types_of_model_are_refused_by_name() {
    let others = [
        ("time", json!("stochastic"), "CTMC"),
        ("time", json!("urgent-stochastic"), "Markov automaton"),
        ("#players", json!(2), "stochastic game"),
        ("#observations", json!(3), "POMDP"),
        ("branch-probability-type", Value::Null, "LTS"),
    ];
    for (key, value, name) in others {
        with_system(key, value, &[]).refuses("check m.umb", &["unsupported", name]);
    }
    Folder::with("m.umb", archive(|index| index["format-version"] = json!(2), &[]))
        .refuses("check m.umb", &["version 2"]);
}

#[test]
fn counts_must_agree_with_the_arrays() {
    with_system("#states", json!(4e9 as u64), &[]).refuses("check m.umb", &["limit"]);
    with_system("#states", json!(9e7 as u64), &[]).refuses("check m.umb", &["only 4 transitions"]);
    with_system("#branches", json!(9e8 as u64), &[]).refuses("check m.umb", &["branch-to-probability.bin", "32 bytes"]);
    with_system("#initial-states", json!(2), &[]).refuses("check m.umb", &["2 initial states"]);
}

#[test]
fn a_damaged_array_is_named() {
    let damages = [
        ("choice-to-branches.bin", wholes(&[0, 5, 4]), "do not rise"),
        ("branch-to-target.bin", wholes(&[1, 0, 7, 1]), "there is no state 7"),
        ("branch-to-probability.bin", doubles(&[0.1, f64::NAN, 0.3, 1.0]), "value 1 of"),
        ("branch-to-probability.bin", doubles(&[0.1, 0.1, 0.3, 1.0]), "at `s(0)`, the upper bounds sum to 0.5"),
        ("annotations/rewards/1/branches/values.bin", doubles(&[0.0, -1.0, 0.0, 0.0]), "never negative"),
        ("index.json", b"{".into(), "index.json"),
    ];
    for (name, bytes, complaint) in damages {
        Folder::with("m.umb", archive(|_| {}, &[(name, bytes)])).refuses("check m.umb", &["m.umb", complaint]);
    }
}

#[test]
fn every_truncation_is_an_error() {
    let (folder, bytes) = (Folder::new(), archive(|_| {}, &[]));
    for end in (0..=bytes.len() - 1024).step_by(128) {
        folder.write("m.umb", &bytes[..end]);
        assert!(imcc::formats::load(&folder.path("m.umb"), &imcc::Options::default()).is_err(), "{end}");
    }
}
