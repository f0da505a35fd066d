use crate::support::Folder;

const TRA: &str = "# Transitions (IMDP)\n2 3 4\n0 0 0 [0.5,0.75] try\n0 0 1 [0.25,0.5] try\n0 1 1 [1,1]\n1 0 1 [1,1]\n";

fn model() -> Folder {
    let folder = Folder::with("m.tra", TRA);
    folder.write("m.lab", "# Labels\n0=\"init\" 1=\"deadlock\" 2=\"done\"\n0: 0\n1: 2\n");
    folder.write("m.sta", "# States\n(x,ok)\n0:(0,false)\n1:(1,true)\n");
    folder.write("m1.srew", "# Reward structure \"euros\"\n# State rewards\n2 1\n0 1\n");
    folder.write("m1.trew", "# Reward structure \"euros\"\n# Transition rewards\n2 3 2\n0 0 0 4\n0 1 1 9\n");
    folder.write("m2.srew", "2 1\n0 5\n");
    folder
}

fn refuses(name: &str, content: &str, parts: &[&str]) {
    let folder = model();
    folder.write(name, content);
    folder.refuses("check m.tra", parts);
}

#[test]
fn companions_give_targets_the_start_and_costs() {
    let folder = model();
    assert_eq!(folder.exact("m.tra", "min cost euros to done"), ["6", "10"]);
    assert_eq!(folder.exact("m.tra", "max cost euros to done"), ["10", "16"]);
    assert_eq!(folder.exact("m.tra", "max cost reward to done"), ["10", "20"]);
    let (table, _) = folder.run("solve m.tra");
    assert!(table.contains("s(0)") && !table.contains("s(1)") && !table.contains("deadlock"), "{table}");
}

#[test]
fn the_counts_tell_the_type_without_a_comment() {
    let folder = Folder::with("m.tra", TRA.split_once('\n').unwrap().1);
    assert_eq!(folder.exact("m.tra", "max time to s(1)"), ["2", "4"]);
    folder.write("m.tra", "2 2\r\n0 0 0.9\r\n0 1 1.0E-1 go\r\n");
    assert_eq!(folder.exact("m.tra", "time to s(1)"), ["10", "10"]);
    folder.write("m.lab", "0=\"first\"\n0: 0\n");
    folder.refuses("solve m.tra", &["`s(1)` has no row", "transition to itself"]);
}

#[test]
fn the_rewards_of_another_model_are_left_alone() {
    let folder = model();
    folder.write("m2.tra", TRA);
    folder.write("m2.srew", "7 0\n");
    assert_eq!(folder.exact("m.tra", "min cost euros to done"), ["6", "10"]);
}

#[test]
fn coarse_rows_need_normalize() {
    let folder = Folder::with("m.tra", "3 5\n0 0 0.333\n0 1 0.333\n0 2 0.333\n1 1 1\n2 2 1\n");
    folder.refuses("check m.tra", &["m.tra:2:", "0.999", "--normalize"]);
    assert_eq!(folder.exact("m.tra --normalize", "probability of s(1)"), ["1/2", "1/2"]);
}

#[test]
fn a_mistake_is_shown_in_its_file() {
    refuses("m.tra", &TRA.replace("1 0 1 [1,1]\n", ""), &["m.tra:2:", "declares 4 transitions, but there are 3"]);
    refuses("m.tra", &TRA.replace("2 3 4", "2 4 4"), &["declares 4 choices"]);
    refuses("m.tra", &TRA.replace("0 1 1", "0 2 1"), &["m.tra:5:", "out of order"]);
    refuses("m.tra", &TRA.replace("2 3 4", "90000000 3 4"), &["only 4 transitions"]);
    refuses("m.tra", &TRA.replace("IMDP", "CTMC"), &["unsupported", "`CTMC`"]);
    refuses("m.tra", "dtmc\n0 0 1\n", &["Storm's own"]);
    refuses("m.tra", "1 1\n0 0 1,0\n", &["m.tra:2:", "comma"]);
    refuses("m.lab", "0=\"init\"\n0: 1\n", &["m.lab:2:", "label 1 is not declared"]);
    refuses("m.sta", "(x)\n0:(0)\n", &["m.sta", "ends before state 1"]);
    refuses("m2.srew", "3 0\n", &["m2.srew:1:", "another model"]);
    refuses("m2.srew", "2 2\n0 5\n", &["declares 2 rewards"]);
    refuses("m1.trew", "2 3 1\n0 1 0 4\n", &["m1.trew:2:", "a transition that the model lacks"]);
    refuses("m1.trew", "2 3 2\n0 1 1 4\n0 1 1 5\n", &["two different rewards"]);
}
