//! One slip each, with the words that lead to its fix.

use imcc::{Program, lint};

const SLIPS: [(&str, &str); 27] = [
    ("good -> ( worn: 0.1, good: 0.9 )", "write `{ worn: 0.1, good: 0.9 }`"),
    ("good -> [ worn: 0.1, good: 0.9 ]", "write `{ worn: 0.1, good: 0.9 }`"),
    ("good -> { worn: <0.1, good: rest }", "`[0, 0.1]`"),
    ("good -> { worn: [0.1], good: rest }", "needs no brackets"),
    ("good -> { worn: 10⁻³, good: rest }", "`10^-3`"),
    ("good -> { worn: 0.1, good: remainder }", "did you mean `rest`?"),
    ("good -> { worn: 0.1, good: 1 - worn }", "`rest`"),
    ("good -> { worn -> 0.1, good: rest }", "write `:`"),
    ("good, worn -> good", "`target both = a, b`"),
    ("good -> worn -> good", "a line of its own"),
    ("good -> worn, good", "`a | b`"),
    ("good -> worn if 1 > 0", "before the arrow"),
    ("good if 1 > 0 do go -> worn", "before the condition"),
    ("good [wait] -> worn", "follows `do`"),
    ("good -> pile(1)", "`states pile(n: 0..10)`"),
    ("const x = 1, y = 2", "a line of its own"),
    ("const x = true", "`1 == 1`"),
    ("const x = 1&&2", "write `and`"),
    ("cost c = { good: 1 }", "takes no `=`"),
    ("cost c { good: 800 - 1000 }", "`[800, 1000]`"),
    ("target t = good or worn", "commas"),
    ("query time from good to worn", "`start good`"),
    ("query cost to worn", "the name of a cost"),
    ("query probability of worn <= 10", "`within 10`"),
    ("query probability of worn within 1-10", "`1..10`"),
    ("query probability of worn in 10", "write `within`"),
    ("query probability of reaching worn", "follow `of` directly"),
];

#[test]
fn each_slip_gives_one_error_that_says_what_to_write() {
    for (statement, words) in SLIPS {
        let text = format!("states good, worn\n{statement}\n");
        let found = Program::compile(&text).map_or_else(|errors| errors, |program| lint(&program));
        let [error] = &found.0[..] else { panic!("{statement}:\n{found}") };
        let said = format!("{} {}", error.message, error.help.clone().unwrap_or_default());
        assert!(error.is_error() && said.contains(words), "{statement}: {said}");
    }
}
