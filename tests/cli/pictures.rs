use crate::{PUMP, imcc, run};

fn picture(command: &str, model: &str, options: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.svg");
    run(
        command,
        model,
        &[options, &[if command == "graph" { "-o" } else { "--plot" }, path.to_str().unwrap()]].concat(),
    );
    let svg = std::fs::read_to_string(path).unwrap();
    assert!(!svg.contains("NaN") && !svg.contains("inf\""), "{svg}");
    svg
}

#[test]
fn the_kind_of_plot_follows_the_results() {
    assert_eq!(picture("solve", PUMP, &[]).matches("<circle").count(), 6);
    assert_eq!(picture("solve", PUMP, &["-q", "probability of failure within 1..52"]).matches("<polygon").count(), 3);
    assert!(picture("solve", include_str!("../../examples/walk.imc"), &[]).matches("<rect").count() > 100);
}

#[test]
fn an_axis_is_logarithmic_where_needed_and_shows_infinity() {
    assert!(
        picture("solve", include_str!("../../examples/queue.imc"), &["--sweep", "size=1000..5000:1000"])
            .contains(">1e400<")
    );
    assert!(picture("solve", "states a, g\ntarget t = g\na -> a | g", &[]).contains(">∞<"));
}

#[test]
fn names_stay_text_in_pictures() {
    let model = "states \"<b>&\\\", g\ntarget t = g\n\"<b>&\\\" -> { g: [0.1, 0.2], \"<b>&\\\": rest }";
    for command in ["solve", "graph"] {
        assert!(picture(command, model, &[]).contains("&lt;b&gt;&amp;"));
    }
    let dot = run("graph", model, &[]);
    assert!(dot.contains(r#"[label="<b>&amp;\\", "#) && dot.contains(r#"n0 -> n1 [label="[0.1, 0.2]"]"#), "{dot}");
}

#[test]
fn a_model_too_large_to_read_is_not_drawn() {
    let output = imcc(&["graph", "examples/walk.imc"], "");
    assert!(output.status == 1 && output.err.contains("limit"));
}

#[test]
fn a_bar_is_labelled_with_proven_digits_only() {
    // The true upper value is 160, and these sweeps stop some 5% short of it.
    assert!(picture("solve", PUMP, &["--method", "vi", "--precision", "0.05"]).contains(" to 2e2<"));
}
