//! Archives, and whatever is nested in them.

use crate::{Folder, Outcome, Trial, play};
use mapscope_samples::{bz2, nav, seven_zip, vpk, zip};

pub(crate) const TRIALS: &[Trial] = &[
    Trial { name: "bzip2", run: |bytes| open("a.nav.bz2", bytes), samples: || vec![bz2(&mesh()), bz2(&bz2(&mesh()))] },
    Trial {
        name: "zip",
        run: |bytes| open("a.zip", bytes),
        samples: || {
            let (directory, part) = vpk(2, true, &[("maps/a.nav", &mesh())]);
            let inner = zip(&[("p_dir.vpk", &directory), ("p_000.vpk", &part)]);
            vec![zip(&[("../a.txt", b"out"), ("maps/a.nav", &mesh())]), zip(&[("inner.zip", &inner)])]
        },
    },
    Trial {
        name: "seven_zip",
        run: |bytes| open("a.7z", &with_checksums(bytes)),
        samples: || vec![seven_zip(&[("a.nav", &mesh())]), seven_zip(&[("../a.txt", b"out"), ("b/a.nav", &mesh())])],
    },
    Trial {
        name: "vpk",
        run: |bytes| open("a.vpk", bytes),
        samples: || [1, 2].map(|version| vpk(version, false, &[("a.txt", b"text"), ("maps/a.nav", &mesh())]).0).into(),
    },
];

fn mesh() -> Vec<u8> {
    nav(9, 0, 2)
}

fn open(name: &str, bytes: &[u8]) -> Outcome {
    let folder = Folder::with(&[(name, bytes)]);
    play::open(vec![folder.path(name)], Default::default())?;
    Ok(())
}

/// A 7z whose two header checksums are right, without which next to no change gets past the first bytes.
fn with_checksums(bytes: &[u8]) -> Vec<u8> {
    let checksum = |bytes: &[u8]| {
        let mut sum = flate2::Crc::new();
        sum.update(bytes);
        sum.sum().to_le_bytes()
    };
    let mut bytes = bytes.to_vec();
    if let Some((start, rest)) = bytes.split_at_mut_checked(32) {
        let [offset, size] = [12, 20].map(|at| u64::from_le_bytes(start[at..at + 8].try_into().unwrap()) as usize);
        start[28..].copy_from_slice(&checksum(rest.get(offset..offset.saturating_add(size)).unwrap_or_default()));
        let own = checksum(&start[12..]);
        start[8..12].copy_from_slice(&own);
    }
    bytes
}
