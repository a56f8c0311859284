//! Pictures from a video, through the user's `ffmpeg`.

use super::{Footage, Frames, model::DepthModel};
use crate::{CaptureError, Result};
use image::RgbImage;
use std::{
    ffi::OsString,
    io::{BufRead, BufReader, Read},
    path::PathBuf,
    process::{Child, ChildStdout, Command, Stdio},
    thread::JoinHandle,
};

/// Twice what a model is given, and far quicker to pass on than the whole picture.
const HEIGHT: u32 = 504;

pub(super) fn open(footage: &Footage, span: (f64, f64), model: DepthModel) -> Result<Frames> {
    let (path, rate, start) = (footage.frames.clone(), footage.rate, span.0 + footage.delay);
    // Without the prefix, a name with a colon would be taken for an address.
    let source = OsString::from_iter(["file:".as_ref(), path.as_os_str()]);
    // Rounding up makes each picture the last one at or before its time. The default gives one half a step later.
    let filter = format!("setpts=PTS-STARTPTS,fps={rate}:round=up,scale=round({HEIGHT}*dar):{HEIGHT}");
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error", "-protocol_whitelist", "file", "-i"]).arg(source);
    command.args(["-an", "-vf", &filter, "-pix_fmt", "rgb24", "-c:v", "ppm", "-f", "image2pipe", "-"]);
    let missing = |error| {
        CaptureError::reading(&path, format!("ffmpeg would not start ({error}); install it, and put it on the PATH"))
    };
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(missing)?;
    let (output, errors) = child.stdout.take().zip(child.stderr.take()).expect("both were piped");
    let complaint = std::thread::spawn(|| BufReader::new(errors).split(b'\n').map_while(|own| own.ok()).last());
    let video = Video { path, child, output: BufReader::new(output), complaint: Some(complaint) };
    let timed =
        (0..).map(move |index: u32| start + f64::from(index) / rate).take_while(move |&own| own <= span.1).zip(video);
    let used = timed.filter(move |(seconds, picture)| *seconds >= span.0 || picture.is_err());
    Ok(Box::new(used.map(move |(seconds, picture)| Ok((seconds, model.depth(&picture?)?)))))
}

struct Video {
    path: PathBuf,
    child: Child,
    output: BufReader<ChildStdout>,
    /// Gives the last line of ffmpeg's errors.
    complaint: Option<JoinHandle<Option<Vec<u8>>>>,
}

impl Video {
    /// A PPM file has a line each for its kind, its size and its highest value, and then the pixels.
    fn picture(&mut self) -> Option<RgbImage> {
        let mut header = String::new();
        (0..3).try_for_each(|_| self.output.by_ref().take(32).read_line(&mut header).ok().map(|_| ()))?;
        let width: u16 = header.split_whitespace().nth(1)?.parse().ok().filter(|&own| own > 0)?;
        let mut picture = RgbImage::new(width.into(), HEIGHT);
        self.output.read_exact(&mut picture).ok().map(|()| picture)
    }
}

impl Iterator for Video {
    type Item = Result<RgbImage>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(picture) = self.picture() {
            return Some(Ok(picture));
        }
        _ = std::io::copy(&mut self.output, &mut std::io::sink());
        let (status, complaint) = (self.child.wait(), self.complaint.take()?.join().ok().flatten().unwrap_or_default());
        let problem =
            format!("ffmpeg cannot read it ({}); check that it is a video", String::from_utf8_lossy(&complaint).trim());
        (!status.is_ok_and(|status| status.success())).then(|| Err(CaptureError::reading(&self.path, problem)))
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::{ModelOutput, model::tests::tiny},
        *,
    };

    #[test]
    #[ignore = "needs ffmpeg"]
    fn each_picture_is_the_one_at_its_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("-a: b.mkv");
        // Thirty frames a second, each two steps redder than the last.
        let source = "color=black:64x36:r=30:d=3,format=gbrp,geq=r=50+2*N:g=0:b=0";
        let made = Command::new("ffmpeg")
            .args(["-v", "error", "-f", "lavfi", "-i", source, "-c:v", "ffv1"])
            .arg(&path)
            .status();
        assert!(made.unwrap().success());
        let frames = |path| {
            open(&Footage { delay: -0.5, ..Footage::new(path) }, (10.0, 12.0), tiny(None, ModelOutput::Depth)).unwrap()
        };
        let shown = frames(path)
            .map(|own| own.map(|(seconds, image)| (seconds, ((image.depths()[7000] * 255.0 - 50.0) / 2.0).round())));
        assert_eq!(
            shown.collect::<Result<Vec<_>>>().unwrap(),
            [(10.0, 15.0), (10.5, 30.0), (11.0, 45.0), (11.5, 60.0), (12.0, 75.0)]
        );

        std::fs::write(folder.path().join("text.mp4"), "no video").unwrap();
        let refusal = frames(folder.path().join("text.mp4")).next().unwrap().unwrap_err().to_string();
        assert!(refusal.contains("text.mp4") && refusal.contains("ffmpeg cannot read it"), "{refusal}");
    }
}
