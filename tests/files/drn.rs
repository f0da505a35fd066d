use crate::support::{Folder, gzip};

/// Each try succeeds with a probability in [1/4, 1/2] and costs 1 + 2, or surely and costs 1 + 9.
const STORM: &str = "// Exported by storm
@type: MDP
@value_type: double-interval
@parameters

@reward_models
idle euros\x20
@nr_states
2
@nr_choices
3
@model
state 0 [0, [1, 1]] init
//[x=0]
\taction try [0, 2]
\t\t0 : [0.5, 0.75]
\t\t1 : [1/4, 0.5]
\taction __NOLABEL__ [0, 9]
\t\t1 : [1, 1]
state 1 [0, 0] done \"all done\"
\taction 0 [0, 0]
\t\t1 : [1, 1]
";

fn refuses(old: &str, new: &str, parts: &[&str]) {
    assert!(STORM.contains(old));
    Folder::with("m.drn", STORM.replacen(old, new, 1)).refuses("check m.drn", parts);
}

#[test]
fn both_dialects_and_their_saved_forms_give_one_answer() {
    let prism = STORM.replace("MDP\n@value_type: double-interval", "IMDP").replace("[0, [1, 1]]", "[0,1]");
    let placeholder = STORM.replace("[1/4, 0.5]", "$0").replace("@reward", "@placeholders\n$0 : [0.25, 0.5]\n@reward");
    let windows = format!("\u{feff}{}", STORM.replace('\n', "\r\n").replace('\t', "  "));
    for text in [STORM, &prism, &placeholder, &windows, STORM.trim_end()] {
        let folder = Folder::with("m.drn", text);
        assert_eq!(folder.exact("m.drn", "min cost euros to \"all done\""), ["6", "10"], "{text}");
    }
    let folder = Folder::with("m.drn.gz", gzip(STORM.as_bytes()));
    assert_eq!(folder.exact("m.drn.gz", "max time to done"), ["2", "4"]);
}

#[test]
fn a_structure_without_a_name_is_called_reward() {
    let folder = Folder::with("m.drn", STORM.replace("idle euros ", "idle "));
    assert_eq!(folder.exact("m.drn", "max cost reward to done"), ["10", "12"]);
}

#[test]
fn a_label_does_not_hide_the_states() {
    let folder = Folder::with("m.drn", STORM.replace(" done ", " s "));
    assert_eq!(folder.exact("m.drn --from s(0)", "max time to s_2"), ["2", "4"]);
}

#[test]
fn a_mistake_is_shown_at_its_line() {
    refuses("[0.5, 0.75]", "[0.1, 0.2]", &["row_sum", "m.drn:15:", "at `s(0)`", "sum to 0.7", "--normalize"]);
    refuses("[0.5, 0.75]", "[0.75, 0.5]", &["reversed_interval", "m.drn:16:"]);
    refuses("[0.5, 0.75]", "nan", &["m.drn:16:", "expected a number"]);
    refuses("[0.5, 0.75]", "1e-9000", &["m.drn:16:", "limit"]);
    refuses("0 : [0.5", "2 : [0.5", &["m.drn:16:", "there is no state 2"]);
    refuses("state 1", "state 0", &["m.drn:20:", "expected state 1"]);
    refuses("[0, 9]", "[0, -9]", &["negative_cost", "m.drn:18:"]);
    refuses("[0, 9]", "[9]", &["m.drn:18:", "1 reward here"]);
    refuses("choices\n3", "choices\n4", &["m.drn:11:", "declares 4 choices, but there are 3"]);
    refuses("MDP", "DTMC", &["m.drn:18:", "second action"]);
}

#[test]
fn other_types_of_model_are_refused_by_name() {
    for name in ["CTMC", "POMDP", "Markov Automaton"] {
        refuses("MDP", name, &["unsupported", name]);
    }
    refuses("@parameters\n", "@parameters\np q", &["unsupported", "parametric"]);
}

#[test]
fn a_header_cannot_claim_memory() {
    refuses("states\n2", "states\n4000000000", &["limit"]);
    refuses("states\n2", "states\n99000000", &["declares 99,000,000 states, but there are 2"]);
}

#[test]
fn every_truncation_is_an_error() {
    let folder = Folder::new();
    for end in 0..STORM.trim_end().len() {
        folder.write("m.drn", &STORM[..end]);
        assert!(imcc::formats::load(&folder.path("m.drn"), &imcc::Options::default()).is_err(), "{end}");
    }
    let packed = gzip(STORM.as_bytes());
    Folder::with("m.drn.gz", &packed[..packed.len() - 9]).refuses("check m.drn.gz", &["truncated"]);
}

#[test]
fn a_bomb_is_refused() {
    Folder::with("m.drn.gz", gzip(&vec![b' '; 1 << 20]).repeat(200)).refuses("check m.drn.gz", &["limit"]);
}
