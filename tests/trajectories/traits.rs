//! A table may give each agent a size and a type, and says which of its columns go unused.

use super::*;

/// Two agents whose rows end in `cells`, under the further `headings`.
fn with(headings: &str, cells: [&str; 2]) -> String {
    let [first, second] = cells;
    let rows = lines(2, |time| format!("1,{time},{time},0,{first}\n2,{time},{time},2,{second}"));
    format!("id,time,x,y,{headings}\n{rows}")
}

/// The statures of agents 1 and 2, in whole millimetres.
fn statures(table: &Trajectories) -> [Option<f64>; 2] {
    [1, 2].map(|id| table.traits(id).stature.map(|metres| (metres * 1000.0).round()))
}

fn kinds(table: &Trajectories) -> Vec<Option<&str>> {
    table.agents().map(|(_, id)| table.traits(id).kind.as_deref()).collect()
}

#[test]
fn scale_and_type_are_read_and_other_columns_named_once() {
    let text = with("Scale,type,clip,speed", ["1,adult,walk,1", "0.6,child,run,1"]);
    let table = without_warnings(open(&text, None));
    assert_eq!([1, 2, 3].map(|id| table.traits(id).scale), [Some(1.0), Some(0.6), None]);
    assert_eq!(kinds(&table), [Some("adult"), Some("child")]);
    let notes = table.notes().join("; ");
    assert_eq!(notes.matches("clip").count(), 1, "{notes}");
    assert!(notes.contains(r#"not used: "clip", "speed""#), "{notes}");

    let table = without_warnings(open_named(&text, None, "type=clip,scale="));
    assert_eq!(kinds(&table), [Some("walk"), Some("run")]);
    assert_eq!(table.traits(2).scale, None);

    let through_floats = without_warnings(open(with("type", ["100.0", "2.5"]), None));
    assert_eq!(kinds(&through_floats), [Some("100"), Some("2.5")]);
}

#[test]
fn statures_are_in_their_own_unit_or_the_one_that_makes_them_people_s() {
    let expected = [Some(1800.0), Some(1100.0)];
    for (heading, cells) in [("stature", ["1.8", "1.1"]), ("body height (cm)", ["180", "110"])] {
        assert_eq!(statures(&without_warnings(open(with(heading, cells), None))), expected);
    }
    let guessed = open(with("stature", ["180", "110"]), None).unwrap();
    assert_warns(&guessed, &["statures are read in cm"]);
    assert_eq!(statures(&guessed), expected);
    let in_inches = open_named(with("size", ["70", ""]), None, "stature_inch=size");
    assert_eq!(statures(&without_warnings(in_inches)), [Some(1778.0), None]);
}

#[test]
fn a_trait_that_changes_or_cannot_be_used_gets_a_warning() {
    let table = open("id,time,x,y,type\n1,2,2,0,late\n1,0,0,0,\n1,1,1,0,early\n", None).unwrap();
    assert_warns(&table, &["type of agent \"1\" changes"]);
    assert_eq!(kinds(&table), [Some("early")]);
    for (cell, words) in [("100", "outside 0.1 to 10"), ("0", "outside"), ("big", "line 3")] {
        let table = open(with("scale", ["0.9", cell]), None).unwrap();
        assert_warns(&table, &[words, "not used"]);
        assert_eq!([1, 2].map(|id| table.traits(id).scale), [Some(0.9), None]);
    }
    let both = open(with("scale,stature", ["0.9,1.8", "NaN,1.5"]), None).unwrap();
    assert_warns(&both, &["the scale is used"]);
    assert_eq!(statures(&both), [None, Some(1500.0)]);
}

#[test]
fn a_height_that_never_changes_and_is_a_person_s_is_the_stature() {
    for cells in [["1.8", "0.9"], ["180", "90"]] {
        let table = open(with("height", cells), None).unwrap();
        assert_warns(&table, &["own heights", "z=height"]);
        assert_eq!(statures(&table), [Some(1800.0), Some(900.0)]);
        assert_ends_at(table, [2.0, 0.0, 0.0]);
    }
    let beside_z = without_warnings(open(with("height,z", ["1.8,4", "0.9,4"]), None));
    assert_eq!(statures(&beside_z), [Some(1800.0), Some(900.0)]);
    assert_ends_at(beside_z, [2.0, 0.0, 4.0]);
}

#[test]
fn any_other_height_is_the_elevation() {
    let climbing = "id,time,x,y,height\n1,0,0,0,0.9\n1,2,2,0,1.8\n";
    for table in [
        open(climbing, None),
        open(with("height", ["1.8", "0"]), None),
        open_named(with("height", ["1.8", "0.9"]), None, "z=height"),
    ] {
        let table = without_warnings(table);
        assert_eq!(statures(&table), [None; 2]);
        assert_ends_at(table, [2.0, 0.0, 1.8]);
    }
    let mostly_people = with("height", ["1.8", "1.7"]) + "3,0,0,4,0\n";
    assert_warns(&open(mostly_people, None).unwrap(), &["elevation", "stature=height"]);
}

#[test]
fn simulators_tables_give_their_own_columns_of_traits() {
    let sumo = "timestep_time;vehicle_id;vehicle_type;person_id;person_x;person_y;person_type\n\
        0;;;p;0;0;child\n1;;;p;1;0;child\n";
    assert_eq!(kinds(&without_warnings(open(sumo, None))), [Some("child")]);
    let viswalk = "$PEDESTRIAN:NO;SIMSEC;COORDCENTX;COORDCENTY;PEDTYPE;HEIGHT\n\
        1;0;0;0;100;1.65\n1;1;1;0;100;1.65\n";
    let table = without_warnings(open(viswalk, None));
    assert_eq!(kinds(&table), [Some("100")]);
    assert_eq!(statures(&table), [Some(1650.0), None]);
    assert_ends_at(table, [1.0, 0.0, 0.0]);
    let petrack = "# framerate: 1\n# id frame x/cm y/cm z/cm\n1 0 0 0 176\n1 1 100 0 176\n";
    assert_eq!(
        statures(&without_warnings(open_named(petrack, None, "stature=5")))[0],
        Some(1760.0)
    );
}

#[test]
fn columns_that_are_added_to_jupedsim_s_output_are_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rows = "CREATE TABLE trajectory_data (frame, id, pos_x, pos_y, ori_x, Stature, type, goal);
        INSERT INTO trajectory_data VALUES (0, 1, 0, 0, 1, 1.2, 'child', 7),
            (1, 1, 1, 0, 1, 1.2, 'child', 7), (0, 2, 0, 2, 1, NULL, 3, 7)";
    rusqlite::Connection::open(&file).unwrap().execute_batch(rows).unwrap();
    let table = without_warnings(Trajectories::open(&file, &at_rate(Some(1.0))));
    assert_eq!(statures(&table), [Some(1200.0), None]);
    assert_eq!(kinds(&table), [Some("child"), Some("3")]);
    assert!(table.notes().contains(&r#"columns not used: "goal""#.to_owned()));

    let as_text = "UPDATE trajectory_data SET Stature = iif(id = 1, '1.5', 'tall')";
    rusqlite::Connection::open(&file).unwrap().execute_batch(as_text).unwrap();
    let table = Trajectories::open(&file, &at_rate(Some(1.0))).unwrap();
    assert_warns(&table, &["stature of agent \"2\"", "not used"]);
    assert_eq!(statures(&table), [Some(1500.0), None]);
}
