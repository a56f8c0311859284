//! What coverage reads: demos, logs, posts, specs and ledgers.

use crate::{Folder, Outcome, Trial, play::ATLAS, texts};
use glam::Vec3;
use mapscope_capture::{
    Event, Outputs, Profile, Recorder, Stream, Tap,
    estimate::{DepthUse, Estimation, Recording},
    gsi::Post,
    today,
};
use mapscope_coverage::{Ground, Pose, Session, Settings, spec::CaptureSpec};
use mapscope_formats::text;
use mapscope_samples as samples;
use mapscope_world::ViewAngles;

pub(crate) const TRIALS: &[Trial] = &[
    Trial { name: "source1_demo", run: poses, samples: || vec![samples::demo(100.0, 3)] },
    Trial { name: "source2_demo", run: poses, samples: || vec![samples::source2_demo()] },
    Trial { name: "pose_log", run: poses, samples: || texts(&[LOG]) },
    Trial {
        name: "depth_image",
        run: |bytes| record(&Folder::with(&[("poses", LOG.as_bytes()), ("0.png", bytes)])),
        samples: || vec![samples::depth_png()],
    },
    Trial { name: "input_log", run: |bytes| estimate(bytes, CALIBRATION.as_bytes()), samples: || texts(&[INPUTS]) },
    Trial { name: "calibration", run: |bytes| estimate(INPUTS.as_bytes(), bytes), samples: || texts(&[CALIBRATION]) },
    Trial {
        name: "gsi_post",
        run: |bytes| {
            let watched = Post::parse(bytes).ok_or("it is not a JSON object")?.watched;
            assert!(watched.is_none_or(|own| own.eye.is_finite() && own.view.forward().is_finite()));
            Ok(())
        },
        samples: || texts(&[POST]),
    },
    Trial {
        name: "capture_spec",
        run: |bytes| {
            let mut session = Session::new(ATLAS.clone());
            session.set_spec(Some(CaptureSpec::parse(&text(bytes))?))?;
            session.observe(pose(), None);
            Ok(())
        },
        samples: || texts(&[SPEC]),
    },
    Trial {
        name: "ledger",
        run: ledger,
        samples: || vec![[LEDGER.as_bytes(), &samples::words(&[1, 2, 3, 4, 1])].concat()],
    },
];

const LOG: &str = r#"{"version":1,"map":"room","source":"log","tier":0}
{"t":0,"eye":[99,119,64],"pitch":10,"yaw":0,"fov":75.5,"depth":"0.png"}
{"t":0.5,"eye":[45,50,64],"pitch":0,"yaw":90,"cut":true,"preview":true,"confidence":0.5}
setpos 210 45 64;setang 0 180 0
"#;

const INPUTS: &str = "# Mapscope input log version 1
# map room
# setpos 99 119 64;setang 0 0 0
t,dx,dy,keys
0,0,0,w
0.25,120,-8,w a
0.75,-3,0,ctrl
1,0,0,
";

const CALIBRATION: &str = r#"{"version":1,"sensitivity":2.5,"speed":250,"accelerate":10,"friction":4,"eye_height":64,
"ducked_eye_height":28,"errors":[{"seconds":0.5,"bound":20},{"seconds":2,"bound":90}]}"#;

const POST: &str = r#"{"provider":{"steamid":"1"},"map":{"name":"room"},"auth":{"token":"t"},"player":{"steamid":"1",
"activity":"playing","state":{"health":100},"spectarget":"1","position":"99.00, 119.00, 0.00","forward":"0.6, 0.8, 0.0"}}"#;

const SPEC: &str = r#"{"version":1,"id":"a","kind":"coverage","map":"room","min_angles":1,"min_ratio":0.5,
"regions":[{"name":"west","box":{"min":[0,0,0],"max":[256,256,128]},"weight":2.0}]}"#;

const LEDGER: &str = r#"{"version":1,"map":"room","totals":{"points":5,"minutes":{"ab":9},"estimated_points":{"9":7}}}
"#;

fn pose() -> Pose {
    Pose::new(0.0, Vec3::new(99.0, 119.0, 64.0), ViewAngles { pitch: 0.0, yaw: 0.0 })
}

fn poses(bytes: &[u8]) -> Outcome {
    record(&Folder::with(&[("poses", bytes), ("0.png", &samples::depth_png())]))
}

fn estimate(inputs: &[u8], calibration: &[u8]) -> Outcome {
    let depth = samples::depth_png();
    let files = [
        ("inputs.csv", inputs),
        ("calibration.json", calibration),
        ("depth/0.0.png", &depth),
        ("depth/0.5.png", &depth),
    ];
    let folder = Folder::with(&files);
    let estimation = Estimation::of(&Recording { inputs: folder.path(""), ..Recording::default() }.completed())?;
    // A day of holding a key is allowed, and takes too long to try thousands of times.
    let (first, last) = estimation.log.span();
    for event in
        if last - first < 3600.0 { estimation.events(&DepthUse::InMemory, &Default::default())? } else { Vec::new() }
    {
        assert!(
            !matches!(event, Event::Reading(own) if !own.pose.eye.is_finite() || own.confidence.is_none_or(f32::is_nan))
        );
    }
    Ok(())
}

/// On a map, and on none, where depth images make the world.
fn record(folder: &Folder) -> Outcome {
    const MOST_POSES: usize = 8;
    let events = Tap::file(&folder.path("poses"), Default::default())?.read_to_end()?;
    for ground in [ATLAS.clone().into(), Ground::Unknown(Settings::default())] {
        let mut recorder = Recorder::new(ground, Stream::default(), Outputs::default())?;
        for event in events.iter().take(MOST_POSES) {
            if let Event::Reading(reading) = event {
                recorder.record(reading);
            }
        }
        assert!(recorder.session.poses().iter().all(Pose::is_usable));
    }
    Ok(())
}

/// As this map's ledger and as another's. What follows the first line is packed here, so that changes reach the cells.
fn ledger(bytes: &[u8]) -> Outcome {
    let (head, cells) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |end| end + 1));
    let mut file = flate2::write::GzEncoder::new(head.to_vec(), flate2::Compression::none());
    std::io::Write::write_all(&mut file, cells)?;
    let file = file.finish()?;
    let [own, other] =
        [ATLAS.digest.to_string(), "other".into()].map(|name| format!("ledgers/{}/{name}.ledger", today().season()));
    let folder = Folder::with(&[(&own, &file), (&other, &file)]);
    let outputs = Outputs { profile: Some(Profile(folder.path(""))), ..Outputs::default() };
    let mut recorder = Recorder::new(ATLAS.clone().into(), Stream::default(), outputs)?;
    recorder.record(&pose().into());
    _ = (recorder.account.season().level(), recorder.account.earned(), recorder.finish()?);
    Ok(())
}
