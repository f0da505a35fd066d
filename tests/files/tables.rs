use crate::support::{Folder, assert_has, import_refuses, imported};

const COUNTS: &str = "from,a,b,c\na,6,2,0\nb,1,4,3\n";

fn time_to_goal(data: &str, options: &str) -> [String; 2] {
    Folder::with("m.imc", imported(data, options)).exact("m.imc", "time to goal")
}

#[test]
fn counts_default_to_a_joint_confidence_of_95_percent_and_say_so() {
    let folder = Folder::with("d.csv", COUNTS);
    let (_, notes) = folder.run("import d.csv --values counts --target c -o m.imc");
    let said = ["95% confidence", "Unseen moves are possible", "absorbing: `c`"];
    assert_has(&notes, &said);
    assert_has(&folder.read("m.imc"), &said);
    assert_has(&folder.read("m.imc"), &["/ 2", "a -> confidence(row_level) { a: 6, b: 2, c: 0 }"]);
    folder.run("fmt --check m.imc");
    assert_has(&folder.run("check m.imc").0, &["at least 95%"]);
    folder.refuses("import d.csv --values counts --target c -o d.csv", &["replace its own data"]);
}

#[test]
fn each_kind_of_uncertainty_has_its_closed_form() {
    let data = "from,to,n\nup,up,6\nup,down,2\n";
    assert_eq!(time_to_goal(data, "--values counts --target down --normalize"), ["4", "4"]);
    assert_eq!(time_to_goal(data, "--values counts --target down --idm 2"), ["5/2", "5"]);
    let shares = ",up,down\nup,0.8,0.2\n";
    assert_eq!(time_to_goal(shares, "--values probabilities --target down"), ["5", "5"]);
    assert_eq!(time_to_goal(shares, "--values probabilities --target down --rounded"), ["4", "20/3"]);
    assert_eq!(time_to_goal(",up,down\nup,80,20\n", "--values percent --target down --rounded"), ["200/41", "200/39"]);
    assert_eq!(time_to_goal("from,to,lower,upper\nup,down,2,4\n", "--values rates --target down"), ["1/4", "1/2"]);
    assert_eq!(time_to_goal(",up,down\nup,-3,3\ndown,0,0\n", "--values rates --target down"), ["1/3", "1/3"]);
}

#[test]
fn zeros_can_be_ruled_out() {
    assert_has(&imported(COUNTS, "--values counts --target c --idm 1 --zeros impossible"), &["{ a: 6, b: 2 }"]);
    let table = "a,b,c\n0.5,0.25,0.25\n0,0.7,0.3\n0,0,1\n";
    let rounded = imported(table, "--values probabilities --rounded");
    assert_has(&rounded, &["absorbing c", "b -> { a: [0, 0.005], b: [0.695, 0.705]"]);
    assert_has(&imported(table, "--values probabilities --rounded --zeros impossible"), &["b -> { b: [0.695"]);
}

#[test]
fn the_last_digit_is_the_tables_unless_zeros_show_each_numbers_own() {
    let options = "--values probabilities --target c --rounded";
    assert_has(&imported(",a,b,c\na,0.9,0.075,0.025\nb,0,0.5,0.5", options), &["a: [0.8995, 0.9005]"]);
    assert_has(&imported(",a,b,c\na,0.90,0.075,0.025\nb,0,0.5,0.5", options), &["a: [0.895, 0.905]"]);
    assert_has(&imported(",a,c\na,0.9,0.1", &format!("{options} --decimals 2")), &["a: [0.895, 0.905]"]);
}

#[test]
fn nothing_is_rescaled_silently() {
    let short = ",a,b\na,60,25\nb,0,100\n";
    import_refuses(short, "--values percent", &["line 2", "`a` sums to 85%", "--rounded", "--normalize"]);
    import_refuses(short, "--values percent --rounded", &["85%", "rounding does not explain"]);
    assert_has(&imported(short, "--values percent --normalize"), &["normalized { a: 60%, b: 25% }"]);
    import_refuses(",a,b\na,60,40\nb,0,100\n", "--values probabilities", &["--values percent"]);
    import_refuses(",a,b\na,0.9,0.5\nb,0.1,0.5\n", "--values probabilities", &["transpose"]);
}

#[test]
fn a_state_without_data_must_be_accounted_for() {
    import_refuses(COUNTS, "--values counts", &["no data on moves out of `c`", "--target", "--absorbing"]);
    assert_has(&imported(COUNTS, "--values counts --absorbing c --target b"), &["absorbing c", "\nb -> "]);
    import_refuses(COUNTS, "--values counts --target C", &["no state `C`", "did you mean `c`"]);
}

#[test]
fn a_mistake_names_its_line_and_cause() {
    let mistakes = [
        (",a,b\r\n\r\na,1,x\r\nb,1,1", "line 3: in the column `b`, `x` is no number"),
        (",a,b\na,1,NA\nb,1,1", "`NA` is no number"),
        (",a,b\na,1,-2\nb,1,1", "line 2: in the row of `a`, the count of `b` is -2"),
        (",a,b\na,1,2.5\nb,1,1", "no whole number"),
        (",a,b\na,1,2\nb,1", "line 3: the row has 1 number"),
        (",a,b\na,1,2\na,1,1", "line 3: `a` has a second row"),
        (",a,a\na,1,2", "two columns are called `a`"),
        (",a,b\na,1,2\nz,1,1", "the row `z` has no column"),
        (",a,b\na,1.234,2\nb,1,1", "could be 1.234 or 1234"),
        ("1,2,3\n4,5,6\n7,8,9", "--no-header"),
        ("1,2,10\n1,1,5\n2,1,3\n2,2,7", "`from,to,value`"),
        ("from,to,x,y\na,a,1,2", "column of values"),
        ("from,to,n\na,\"b,1\na,a,1\n", "quote"),
        ("", "no table"),
    ];
    for (data, complaint) in mistakes {
        import_refuses(data, "--values counts", &["data.csv", complaint]);
    }
    import_refuses(b",a\n\xe9,1", "--values counts", &["line 2", "not UTF-8"]);
    import_refuses("from,to,p\na,a,0.5\na,a,0.5", "--values probabilities", &["line 3", "a second time"]);
    import_refuses("from,to,lower\na,b,1", "--values rates", &["`lower` and `upper`"]);
    import_refuses("from,to,lower,upper\na,b,2,1", "--values rates --target b", &["ends below its start"]);
}

#[test]
fn options_that_do_not_fit_the_data_are_refused() {
    import_refuses(COUNTS, "--values counts --rounded", &["counts are not rounded"]);
    import_refuses(COUNTS, "--values percent --idm 2", &["need counts"]);
    import_refuses(COUNTS, "--values counts --normalize --zeros possible", &["needs uncertainty"]);
    for usage in
        ["", "--values counts --confidence 95", "--values counts --idm 2 --normalize", "--values counts --split 2"]
    {
        assert_eq!(Folder::new().command(&format!("import d.csv {usage}")).output().unwrap().status.code(), Some(2));
    }
}

#[test]
fn names_stay_names() {
    let names = ["goal", "rest", "start", "where", "a -> b", "x # y", "say \"hi\"", "}", "strength", "if"];
    let cell = |index: usize| format!("\"{}\"", names[index % names.len()].replace('"', "\"\""));
    let lines: String = (0..names.len()).map(|index| format!("{},{},1\n", cell(index), cell(index + 1))).collect();
    let text = imported(format!("from,to,n\n{lines}"), "--values counts --idm 1 --target where --absorbing if");
    let program = imcc::Program::compile(&text).unwrap();
    assert_eq!((0..10).map(|state| program.model().state_name(state)).collect::<Vec<_>>(), names);
    import_refuses("from,to,n\na,\"b\ntarget x = a\",1", "--values counts", &["line break"]);
}

#[test]
fn a_dense_model_of_many_states_is_past_the_limit() {
    let lines: String = (0..4000).map(|state| format!("s{state},s0,1\n")).collect();
    import_refuses(format!("from,to,n\n{lines}"), "--values counts", &["limit", "--zeros impossible"]);
}
