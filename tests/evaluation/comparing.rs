//! `compare` gives the means and intervals of the tables' own numbers, in each form.

use serde_json::Value;

use super::*;

/// Evaluations `slow` and `=fast`, of clips that slide at known speeds.
fn two_sets() -> Desk {
    let desk = Desk::new();
    for (set, speeds) in [("slow", &[0.6, 0.7, 0.8, 0.9][..]), ("=fast", &[1.25])] {
        for speed in speeds {
            let values = figure(|time, _| DVec3::X * speed * time);
            desk.write(&format!("data/{set}/{speed}.npy"), floats(&[241, 22, 3], &values));
        }
        desk.write(&format!("data/{set}/broken.bvh"), "HIERARCHY {");
        desk.exits(0, &format!("eval data/{set} --fps 60 --out {set}"));
    }
    desk
}

#[test]
fn each_metric_has_its_mean_and_interval_in_every_form() {
    let desk = two_sets();
    let comparison = desk.json("compare slow/ =fast");
    assert_eq!(
        (&comparison["sets"][0]["clips"], &comparison["sets"][0]["errors"]),
        (&4.into(), &1.into())
    );
    assert_eq!(comparison["warnings"], Value::Array(Vec::new()));
    let metrics = comparison["metrics"].as_array().unwrap();
    let find = |name: &str| metrics.iter().find(|it| it["name"] == name).map(|it| &it["sets"]);
    let is_near = |estimate: &Value, expected: [f64; 3]| {
        let found = ["mean", "low", "high"].map(|key| estimate[key].as_f64().unwrap());
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3)
    };
    // From scipy's t.interval, and its binomtest with Wilson's method.
    let skate = find("foot_skate").unwrap();
    assert!(is_near(&skate[0], [0.75, 0.5446, 0.9554]), "{skate}");
    assert!(is_near(&find("drop_share").unwrap()[0], [1.0, 0.5101, 1.0]));
    assert!(skate[1]["low"].is_null() && skate[1]["n"] == 1);
    assert!(find("gravity").is_none() && find("fps").is_none());

    let text = desk.exits(0, "compare slow =fast").0;
    let line = text.lines().find(|line| line.starts_with("foot_skate ")).unwrap();
    assert_eq!(
        Vec::from_iter(line.split_whitespace())[1..],
        ["0.750", "[0.545,", "0.955]", "1.25"]
    );
    desk.write("table.csv", desk.exits(0, "compare slow =fast --csv").0);
    let table = rows(&desk, "table.csv");
    let row = table.iter().find(|row| row["metric"] == "foot_skate").unwrap();
    assert_eq!(row["slow_low"].parse::<f64>().ok(), skate[0]["low"].as_f64());
    assert_eq!([&row["'=fast_high"], &row["'=fast_n"]], ["", "1"]);
}

#[test]
fn sets_that_may_not_be_comparable_are_named() {
    let desk = two_sets();
    desk.exits(0, "eval data/slow --fps 60 --set eval.contact_height=0.1 --shard 0/2 --out part");
    let warnings = desk.exits(0, "compare slow part").1;
    assert!(warnings.contains("eval.contact_height") && warnings.contains("only shard 0 of 2"));
    desk.fails(1, "compare slow data", &["data", "not an evaluation"]);
    desk.fails(2, "compare slow", &["EVAL_DIR"]);
    desk.write("part/afterswing-unfinished", "");
    desk.fails(1, "compare slow part", &["not finished"]);
    desk.write("slow/clips.jsonl", "");
    desk.fails(1, "compare slow =fast", &["clips.jsonl", "cut off"]);
}
