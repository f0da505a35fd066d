use crate::{bounds, imcc};

/// The ends of an expression, as the cost of one step.
fn evaluate(expression: &str) -> [String; 2] {
    bounds(&format!("states a, b\na -> b\ncost c {{ a: {expression} }}\nquery cost c to b"), &["--exact"]).remove(0)
}

#[test]
fn arithmetic_is_exact_and_follows_the_precedences() {
    let cases = [
        ("0.7 + 0.2 + 0.1", "1"),
        ("2^3^2 - -2^2", "516"),
        ("10^-3 + 5%", "51/1000"),
        ("-7 mod 3", "2"),
        ("floor(-7 / 2) + ceil(9 / 2)", "1"),
        ("binomial(50, 25)", "126410606437752"),
        ("if not 1 > 2 or 1 / 0 > 0 then sqrt(9 / 4) else 0", "3/2"),
    ];
    for (expression, value) in cases {
        assert_eq!(evaluate(expression), [value; 2], "{expression}");
    }
    assert_ne!(evaluate("1 - exp(-1e-17)")[0], "0");
}

#[test]
fn an_interval_holds_all_results() {
    assert_eq!(evaluate("1 - [0.1, 0.2] * 2"), ["3/5", "4/5"]);
    assert_eq!(evaluate("3 * (1 ± 10%)"), ["27/10", "33/10"]);
    assert_eq!(evaluate("max(2, [1, 3])^2 / [1, 2]"), ["2", "9"]);
}

#[test]
fn a_family_may_be_ragged_and_its_entries_may_meet() {
    let model = "states at(x: 0..3, y: 0..x)\nstart at(3, 3)\ntarget t = at(0, 0)
                 at(x, y) -> { at(x - 1, min(y, x - 1)): 1/4, at(x - 1, k): 1 / (4 * x) for k in 0..x - 1, at(x, y): rest }";
    assert_eq!(bounds(model, &["--exact"]), [["6", "6"]]);
}

#[test]
fn machine_written_decimals_are_forgiven_but_nothing_else() {
    let model = |third: &str| format!("states a, b, c\ntarget t = b, c\na -> {{ a: {third}, b: {third}, c: {third} }}");
    assert_eq!(bounds(&model("0.333333333333"), &["--exact"]), [["3/2", "3/2"]]);
    assert!(imcc(&["solve", "-"], &model("0.333333")).err.contains("0.999999"));
}

/// Rules of plain numbers take a shorter way through the compiler; a space before the arrow rules it out.
#[test]
fn the_short_way_for_plain_rules_changes_nothing() {
    let words = [
        "0.5",
        "0.5",
        "1/2",
        "5e-1",
        "[0.25, 0.5]",
        "[0,1]",
        "0.5 ± 0.1",
        "rest",
        ".5",
        "5.e-1",
        "-0",
        "0.5.0",
        "1/0",
        "1/2/1",
        "0.5e",
        "",
        "0.5[0, 1]",
        "1-.5",
        "[0, 1",
        "0_.",
        "[0, 1_.]",
        "0.5_0",
        "5E-1",
        "+0.5",
        "50%",
        "0.5 0.5",
        "0.5\nt: 0",
        "0.50000000000000000000",
        "restless",
    ];
    let states = ["s(1)", "s(1)", "s(0)", "s()", "s(2)", "s(1 )", "s(0_1)", "s(1,)", "(1)", "s", "t", "\"t\""];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let mut entry = || format!("{}: {}", random.choice(states).unwrap(), random.choice(words).unwrap());
        let row = format!("{{ s(0): 0.5, {} }} | {{ {}, t: rest }}", entry(), entry());
        let outcome = |gap: &str| {
            let program = imcc::Program::compile(&format!("states s(i: 0..1), t\ns(0){gap}-> {row}"));
            program
                .map(|program| format!("{:?}", program.model().describe(0)))
                .map_err(|errors| errors.0[0].message.clone())
        };
        assert_eq!(outcome(" "), outcome("  "), "{row}");
    }
}
