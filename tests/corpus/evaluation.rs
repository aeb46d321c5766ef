//! An evaluation of the whole corpus, against the events that are listed for it.

use std::collections::BTreeMap;

use afterswing::eval::{Dataset, EvalOptions, Evaluator, Status};

use crate::Corpus;

const KINDS: [(&str, &str); 2] =
    [("take-off", "Motion.JumpStart"), ("landing", "Motion.VerticalImpact")];

pub fn an_evaluation_finds_the_listed_events_and_no_jump_in_a_walk_or_a_run(corpus: &Corpus) {
    let (dataset, evaluator) =
        (Dataset::find(&[&corpus.0]).unwrap(), Evaluator::new(&EvalOptions::default()).unwrap());
    let files = dataset.batches(2).flat_map(|batch| evaluator.evaluate_files(batch));
    let files = BTreeMap::from_iter(files.map(|file| (file.file, file.clips)));
    assert!(files.values().flatten().all(|clip| clip.row.status == Status::Ok));
    let times = |file: &str, kind: &str| {
        Vec::from_iter(files[file][0].events.iter().filter(|it| it.kind == kind).map(|it| it.time))
    };
    let agree = |found: &[f64], expected: &[f64]| {
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(found, time)| (found - time).abs() <= 0.1)
    };

    let mut expected: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for row in corpus.table("expected/events.tsv") {
        let time = row[2].parse::<f64>().unwrap();
        if let Some((_, kind)) = KINDS.iter().find(|(event, _)| *event == row[1]) {
            expected.entry((row[0].clone(), *kind)).or_default().push(time);
        } else if let Some(kind) =
            ["Cut", "Frozen"].iter().find(|kind| kind.eq_ignore_ascii_case(&row[1]))
        {
            assert!(
                times(&row[0], kind).iter().any(|found| (found - time).abs() < 1e-3),
                "{row:?}"
            );
        }
    }
    assert_eq!(expected.values().flatten().count(), 40);
    for row in corpus.table("index.tsv").into_iter().filter(|row| row[1] == "bvh") {
        let mentions = |words: &[&str]| words.iter().any(|word| row[5].contains(word));
        if mentions(&["walk", "run"]) && !mentions(&["hop", "jump", "leap", "skip"]) {
            expected.extend(KINDS.map(|(_, kind)| ((row[0].clone(), kind), Vec::new())));
        }
    }
    for ((file, kind), expected) in expected {
        assert!(agree(&times(&file, kind), &expected), "{file}, {kind}: {:?}", times(&file, kind));
    }

    assert!(corpus.bvh_files("cmu/").iter().all(|file| times(file, "Cut")[0] == 0.0083));
    assert!(
        corpus.bvh_files("accad/").iter().filter(|file| !times(file, "Cut").is_empty()).count()
            <= 2
    );
    for (_, kind) in KINDS {
        let [cmu, daz] = ["cmu/02_04.bvh", "cmu-daz/02_04.bvh"].map(|file| times(file, kind));
        assert!(cmu.len() == 1 && agree(&cmu, &daz));
    }
}
