use crate::imcc;

#[test]
fn input_past_a_limit_is_refused() {
    let models = [
        "states s(i: 0..100_000_000)",
        "states s(x: 0..1e5, y: 0..x)",
        "states s(i: 0..1e5)\ns(i) -> { s(j): 0 for j in 0..1e5 }",
        "states s\ns -> { s: 0 for i in 0..1e6 for j in 0..i }",
        "const a = 2^1e9",
        "const a = binomial(1e9, 5e8)",
        "const a = exp(1e9)",
        "states s\nquery time to s within 0..1e9",
        &format!("const a = {}1", "-".repeat(500)),
    ];
    for model in models {
        let output = imcc(&["check", "-"], model);
        assert!(output.status == 1 && output.err.contains("imcc::limit"), "{model}\n{}", output.err);
    }
}
