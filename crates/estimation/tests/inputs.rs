//! Input logs, calibrations, and what the inputs alone say.

use glam::{Vec2, Vec3};
use mapscope_estimation::{
    Calibration, CalibrationError, Estimate, Estimator, Input, InputLog, Keys, Setup, confidence,
};
use proptest::prelude::*;

const CLEAN: &str = "# map room\n# setpos 1 2 64;setang 0 90 0\nt,dx,dy,keys\n0,0,0,w\n0.5,-12,3,w a\n1.25,0,0,\n";

fn last_estimate(rows: &str) -> Estimate {
    let log = InputLog::parse(&format!("t,dx,dy,keys\n{rows}")).unwrap();
    Estimator::new(&log, Setup::default()).finish().0.pop().unwrap()
}

#[test]
fn a_thousand_counts_at_sensitivity_two_turn_44_degrees_and_a_bound_of_32_is_three_quarters_sure() {
    assert!((last_estimate("0,0,0,\n1,1000,0,").pose.view.yaw + 44.0).abs() < 1e-3);
    assert_eq!([0.0, 32.0, 128.0, 500.0].map(confidence), [1.0, 0.75, 0.0, 0.0]);
}

#[test]
fn pitch_stops_at_89_degrees() {
    assert!((last_estimate("0,0,0,\n1,0,9000,\n2,0,-1000,").pose.view.pitch - 45.0).abs() < 1e-3);
}

#[test]
fn keys_reach_the_top_speed_and_friction_stops_the_player() {
    let went = |rows: &str| last_estimate(rows).pose.eye - Vec3::Z * 64.0;
    let (running, stopped) = (went("0,0,0,w\n4,0,0,w"), went("0,0,0,w\n4,0,0,\n9,0,0,"));
    assert!(
        (980.0..1000.0).contains(&running.x) && (40.0..62.5).contains(&(stopped - running).x),
        "{running} {stopped}"
    );
    assert!((went("0,0,0,s a\n4,0,0,") - Vec3::new(-1.0, 1.0, 0.0).normalize() * running.x).length() < 1.0);
    assert_eq!(went("0,0,0,w s\n4,0,0,"), Vec3::ZERO);
}

#[test]
fn with_no_pictures_confidence_runs_out_only_on_the_move() {
    assert!(last_estimate("0,0,0,\n60,500,0,").confidence() > 0.5);
    assert_eq!(last_estimate("0,0,0,w\n3,0,0,").confidence(), 0.0);
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let (remarks, rows) = CLEAN.split_at(CLEAN.find("t,dx").unwrap());
    let variants = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n") + ",,,\n",
        remarks.to_owned() + &rows.to_uppercase(),
        remarks.to_owned() + &rows.replace(',', "\t"),
        remarks.to_owned() + &rows.replace(',', ";").replace('.', ","),
        remarks.to_owned() + &rows.replace(',', " , ").replace("w a", "\"forward+moveleft+f5\""),
        remarks.to_owned() + "keys,note,dy,dx,Time\nw,x,,,0\na w,,3,-12,0.5\n,,0,0,1.25",
    ];
    for variant in variants {
        assert_eq!(InputLog::parse(&variant), InputLog::parse(CLEAN), "{variant}");
    }
    assert_eq!(InputLog::parse(CLEAN).unwrap().rows()[1].keys, Keys::FORWARD | Keys::LEFT);
}

#[test]
fn a_bad_log_is_refused_with_the_line_and_the_cause() {
    let cases = [
        ("0,0,0,w", "no header"),
        ("t,dx,dy,keys", "no rows"),
        ("t,dx,dy,keys\n1,0,0,\n0,0,0,", "line 3: the time goes back"),
        ("t,dx,dy,keys\n#VALUE!,0,0,w", "line 2: t"),
        ("t,dx,dy,keys\n0,NaN,0,", "line 2: dx"),
        ("t,dx,dy,keys\n0,5,0,0,w", "more cells"),
        ("t,dx,dy,keys\n0,0,0,\n1700000000,0,0,", "24 hours"),
        ("# Mapscope input log version 2\nt,dx,dy,keys\n0,0,0,", "newer"),
    ];
    for (text, cause) in cases {
        let message = InputLog::parse(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_calibration_reads_back_and_its_bound_grows_past_its_table() {
    let text = r#"{"version":1,"speed":200,"errors":[{"seconds":1,"bound":10},{"seconds":2,"bound":32}]}"#;
    let calibration = Calibration::parse(text).unwrap();
    assert_eq!([0.0, 1.0, 1.5, 2.25].map(|seconds| calibration.bound(seconds)), [10.0, 10.0, 32.0, 82.0]);
    assert_eq!(Calibration::parse(&calibration.to_json()), Ok(calibration));
    assert_eq!(Calibration::parse(&text.replace(":1,\"speed", ":2,\"speed")), Err(CalibrationError::Version(2)));
    assert_eq!(Calibration::parse(&text.replace("200", "0")), Err(CalibrationError::Controls));
    assert_eq!(Calibration::parse(&text.replace("32", "-1")), Err(CalibrationError::Errors));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(9), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn any_log_reads_back_and_never_outruns_the_top_speed(rows in prop::collection::vec((0.0..0.3, -999..999_i16, 0..128_u8), 1..40)) {
        let mut log = InputLog::default();
        for (step, counts, keys) in rows {
            let (seconds, mouse) = (log.span().1 + step, Vec2::new(counts.into(), (counts / 7).into()));
            log.push(Input { seconds, mouse, keys: Keys::from_bits_retain(keys) });
        }
        prop_assert_eq!(&InputLog::parse(&log.to_csv()).unwrap(), &log);
        for pair in Estimator::new(&log, Setup::default()).finish().0.windows(2) {
            let [from, to] = [pair[0].pose, pair[1].pose];
            prop_assert!(from.eye.distance(to.eye) <= 250.1 * (to.seconds - from.seconds) as f32 + 0.01);
        }
    }
}
