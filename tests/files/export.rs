use crate::support::{Folder, assert_has};

const FOREIGN: [&str; 3] = ["drn", "tra", "umb"];
const HEAD: &str = "states a, b, c, d\ntarget end = d\nb -> d\nc -> a\nabsorbing d\n";

fn model(rest: &str) -> Folder {
    Folder::with("m.imc", format!("{HEAD}{rest}"))
}

#[test]
fn what_a_format_cannot_hold_is_refused_and_nothing_is_written() {
    let models = [
        ("a -> total_variation(0.1) { a: 0.25, b: 0.25, c: 0.25, d: 0.25 }", "total_variation"),
        ("a do x -> b | c\na do y -> d", "choice set"),
        ("a -> b | c\nquery min time to end", "choice set"),
        ("a -> b\ncost euros { a: [1, 2] }", "intervals of the cost `euros`"),
        ("a -> b\ntarget init = b", "`init`"),
        ("a -> { b: 1e-400, a: rest }", "range of doubles"),
    ];
    for (rest, reason) in models {
        let folder = model(rest);
        for format in FOREIGN {
            folder.refuses(&format!("export m.imc -o out.{format}"), &["imcc::export", reason]);
        }
        assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
    }
    Folder::with("m.imc", "states a\na -> rates {}").refuses("export m.imc -o m.umb", &["rates"]);
    let uncertain = model("a -> { b: [0.2, 0.4], c: rest }\ncost euros { a -> b: 1 }");
    uncertain.refuses("export m.imc -o m.drn", &["at `a`", "`euros`", ".umb"]);
    uncertain.refuses("export m.imc -o m.txt", &[".drn.gz"]);
}

#[test]
fn a_model_with_a_mistake_is_not_exported() {
    Folder::with("m.imc", "states a, b\na -> b").refuses("export m.imc -o m.drn", &["`b` has no row"]);
}

#[test]
fn rare_moves_survive_doubles_or_are_refused() {
    let folder = model("a -> { d: [1e-20, 1e-18], a: rest }");
    let bound = model("a -> { d: [0, 1e-17], b: [0, 1e-17], a: [1 - 1.5e-17, 1 - 0.5e-17] }");
    for format in FOREIGN {
        folder.run(&format!("export m.imc -o m.{format}"));
        assert_eq!(folder.exact(&format!("m.{format}"), "time to end"), folder.exact("m.imc", "time to end"));
    }
    bound.refuses("export m.imc -o m.umb", &["too close to 1"]);
}

#[test]
fn changes_of_form_are_noted() {
    let folder = Folder::with("m.imc", "states a, b\ntarget \"say \"\"hi\"\"\" = b\na -> { a: 0.5, b: 0.5 } | b");
    let (_, notes) = folder.run("export m.imc -o m.drn");
    assert_has(&notes, &["choice sets became", "such as `b`", "is written as `say _hi_`"]);
    assert_eq!(folder.exact("m.drn", "time to \"say _hi_\""), ["1", "2"]);
}

#[test]
fn old_companions_are_neither_mixed_in_nor_deleted() {
    let folder = model("a -> b\ncost euros { a: 2 }");
    folder.write("m3.srew", "4 0\n");
    folder.refuses("export m.imc -o m.tra", &["m3.srew"]);
    std::fs::rename(folder.path("m3.srew"), folder.path("m.trew")).unwrap();
    folder.run("export m.imc -o m.tra");
    assert_eq!(folder.exact("m.tra", "cost euros to end"), ["2", "2"]);
}

#[test]
fn a_failed_write_leaves_the_old_files_whole() {
    let folder = model("a -> b");
    folder.write("m.lab", "old");
    std::fs::create_dir(folder.path("m.tra")).unwrap();
    folder.refuses("export m.imc -o m.tra", &["cannot write m.tra"]);
    assert_eq!(folder.read("m.lab"), "old");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn imc_text_keeps_every_kind_of_row_and_the_queries() {
    let models = [
        "const N = 3\nconst H = 4\nstates q(n: 0..N), at(x: 0..1, y: 0..x)\nstart q(0)\nabsorbing at
         q(n) if n < N -> total_variation(0.1) { q(n + 1): 0.5, q(0): 0.3, at(0, 0): 0.1, at(1, 1): 0.1 }
         cost wear { q(n) if n < N: [n, n + 1], q(0) -> q(1): 1/3 }
         query probability of q(N) avoiding at(0, 0) within 2..H
         query max cost wear to q(N) discount 0.5
         query quantile 0.05 of time to q(N)",
        "states q(n: 0..13)\ntarget end = q(0)
         q(n) if n > 0 -> { q(i): [0.01, 0.15] for i in 0..13 }
           where p(q(0)) >= 2 * p(q(1)) and p(q(2)) + p(q(0)) <= 0.1",
        "states up, slow, down, gone\ntarget end = down\nup -> rates { slow: [1, 2], down: 0.1 }
         slow -> rates { up: 3, down: [0, 1/3] }\nabsorbing gone\ncost c { up: 2, up -> slow: 1 }\nquery cost c to end",
    ];
    for text in models {
        let folder = Folder::with("m.imc", text);
        assert_eq!(folder.run("export m.imc -o flat.imc").1, "");
        let values = |name| {
            let report: serde_json::Value =
                serde_json::from_str(&folder.run(&format!("solve {name} --exact --format json")).0).unwrap();
            report["results"].as_array().unwrap().iter().map(|result| result["states"].clone()).collect::<Vec<_>>()
        };
        assert_eq!(values("flat.imc"), values("m.imc"), "{}", folder.read("flat.imc"));
    }
}

#[test]
fn actions_that_share_a_name_become_distinct_rules() {
    let folder = Folder::with("m.tra", "2 4 5\n0 0 1 1 go\n0 1 0 0.5 go\n0 1 1 0.5 go\n0 2 1 1\n1 0 1 1\n");
    folder.run("export m.tra -o m.imc");
    assert_has(&folder.read("m.imc"), &["s(0) do go -> s(1)", "s(0) do go_1 -> {", "s(0) do \"2\" ->", "s(1) -> s(1)"]);
    assert_eq!(folder.exact("m.imc", "max time to s(1)"), ["2", "2"]);
}
