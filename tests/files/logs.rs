use crate::support::{Folder, assert_has, import_refuses, imported};

/// The histories `a a b` and `b a b`.
const MODEL: &str = "states a, b\na -> normalized { a: 1, b: 2 }\nb -> normalized { a: 1 }\n";
const BY_TIME: &str = "--state state --id id --time t --normalize";

#[test]
fn histories_are_never_joined_whatever_the_order_of_the_lines() {
    let mut lines = ["9,1,a", "9,2,a", "9,3,b", "10,1,b", "10,2,a", "10,3,b"];
    for seed in 0..12 {
        assert_eq!(imported(format!("id,t,state\n{}", lines.join("\n")), BY_TIME), MODEL, "{lines:?}");
        fastrand::Rng::with_seed(seed).shuffle(&mut lines);
    }
    assert_eq!(imported("id,state\nx,a\ny,b\nx,a\ny,a\ny,b\nx,b", "--state state --id id --normalize"), MODEL);
}

#[test]
fn a_column_called_id_is_used_unless_it_numbers_the_lines() {
    assert_eq!(imported("ID,state\nx,a\nx,a\nx,b\ny,b\ny,a\ny,b", "--state state --normalize"), MODEL);
    assert_eq!(imported("id,state\n1,a\n2,a\n3,b\n4,a\n5,b", "--state state --normalize"), MODEL);
}

#[test]
fn no_move_is_counted_across_a_missing_state() {
    let folder = Folder::with("d.csv", "state\na\na\nb\nNA\nb\na\nb\n");
    assert_has(&folder.run("import d.csv --state state").1, &["missing", "in 1 cell", "one history"]);
    assert_eq!(imported(folder.read("d.csv"), "--state state --normalize"), MODEL);
}

#[test]
fn saved_forms_of_a_log_give_the_same_model() {
    let forms = [
        "\u{feff}Visits, 2024\r\n\r\nID;T;State\r\n1;0,5;a\r\n1;1;a\r\n1;1,5;b\r\n;;\r\n2;0;b\r\n2;0,5;a\r\n2;1;b",
        "\"\",id,t,state\n\"1\",1,1,a\n\"2\",1.0,2,a\n\"3\",1,3, b\n\
         \"\",id,t,state\n\"1\",2,1,b\n\"2\",2,2,a\n\"3\",2,3,b",
        "id\tt\tstate\n1\t1\t1\ta\n2\t1\t2\ta\n3\t1\t3\tb\n4\t2\t1\tb\n5\t2\t2\ta\n6\t2\t3\tb",
    ];
    for form in forms {
        assert_eq!(imported(form, BY_TIME), MODEL, "{form}");
    }
    assert_eq!(imported("x,a\nx,a\nx,b\ny,b\ny,a\ny,b", "--state 2 --id 1 --no-header --normalize"), MODEL);
    import_refuses("a\na\nb\na", "--state 1", &["--no-header"]);
}

#[test]
fn dates_are_steps_when_the_calendar_spaces_them_evenly() {
    let series = [
        (["2024-02-28", "2024-02-29", "2024-03-01"], "1 day"),
        (["2024-01-31", "2024-02-29", "2024-03-31"], "1 month"),
        (["2023-Q4", "2024-Q1", "2024-Q2"], "3 months"),
        (["Dec 2023", "Jan 2024", "Feb 2024"], "1 month"),
        (["1.7.2022", "1.7.2023", "1.7.2024"], "1 year"),
        (["12/24/2023", "12/31/2023", "1/7/2024"], "7 days"),
        (["11/01/2024", "12/01/2024", "13/01/2024"], "1 day"),
        (["2024-03-31T01:00:00+01:00", "2024-03-31T03:00:00+02:00", "2024-03-31T02:00:00Z"], "1 hour"),
        (["0.083", "0.1665", "0.25"], "0.0835"),
    ];
    for ([first, second, third], step) in series {
        let folder = Folder::with("d.csv", format!("t,state\n{third},a\n{first},a\n{second},b\n"));
        let (text, _) = folder.run("import d.csv --state state --time t --normalize");
        assert_has(&text, &[&format!("One step is {step} "), "a -> normalized { b: 1 }"]);
    }
}

#[test]
fn times_that_are_no_steps_are_refused() {
    let mistakes = [
        ("1,0,a\n1,1,b\n1,3.5,a", "line 4: the visits are at uneven times"),
        ("1,0,a\n1,1,b\n2,0,b\n2,2,a", "the gap before this one is 2, and the shortest is 1"),
        ("1,0,a\n1,0,b", "line 3: a history has this time twice"),
        ("1,01/02/2024,a\n1,01/03/2024,a", "the day or the month first"),
        ("1,2024-02-30,a", "cannot read the time `2024-02-30`"),
        ("1,0,a\n1,,a", "line 3: the time is missing"),
        ("1,0,a\n,1,a", "line 3: the id is missing"),
        ("1,0,a\n1,1", "line 3"),
        ("1,0,a\n2,0,a", "no move to count"),
    ];
    for (lines, complaint) in mistakes {
        import_refuses(format!("id,t,state\n{lines}"), BY_TIME, &[complaint]);
    }
    import_refuses("id,state\n1,a", "--state stat", &["no column `stat`", "did you mean `state`"]);
}

#[test]
fn split_makes_a_choice_set_of_periods() {
    let expected = "states a, b\na -> normalized { a: 1, b: 1 } # period 1\n| normalized { b: 1 } # period 2\n\
                    b -> normalized { a: 1, b: 1 } # period 2\n";
    let log = "id,t,state\n1,5,a\n1,6,a\n1,7,b\n1,8,a\n2,7,a\n2,8,b\n2,9,b";
    assert_eq!(imported(log, &format!("{BY_TIME} --split 2")), expected);
    assert_eq!(imported("id,5,6,7,8,9\n1,a,a,b,a,\n2,,,a,b,b", "--wide --normalize --split 2"), expected);
    import_refuses(log, &format!("{BY_TIME} --split 5"), &["4 steps cannot be split into 5 periods"]);
}

#[test]
fn a_wide_log_has_a_history_on_each_line() {
    assert_eq!(imported("\"\",id,t1,t2,t3\n1,7,a,a,b\n2,8,b,a,b", "--wide --normalize"), MODEL);
    assert_eq!(imported("t1,t2,t3,who\na,a,b,x\nb,a,b,y", "--wide --id who --normalize"), MODEL);
    assert_eq!(imported("a,a\nb,a,b\na,b", "--wide --no-header --normalize"), MODEL);
    import_refuses("a,a,b\nb,a,b", "--wide", &["--no-header"]);
    import_refuses("who,t1,t2\nx,a,b\ny,b,a\nz,a,a", "--wide", &["`who`", "--id"]);
}

#[test]
fn spellings_of_one_state_are_merged_or_pointed_out() {
    assert_has(&imported("s\n10\n2.0\n2\n10", "--state s --normalize"), &["states \"2\", \"10\"\n"]);
    for (first, second) in [("up", "Up"), ("up", "up."), ("usé", "use\u{301}")] {
        let folder = Folder::with("d.csv", format!("s\n{first}\n{second}\n{first}"));
        assert_has(&folder.run("import d.csv --state s").1, &["look alike"]);
    }
}
