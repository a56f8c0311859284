//! What maps arrive in.

use crate::{padded, shorts, words};
use std::io::Write;

pub fn bz2(bytes: &[u8]) -> Vec<u8> {
    let mut writer = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn seven_zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = sevenz_rust2::ArchiveWriter::new(std::io::Cursor::new(Vec::new())).unwrap();
    for (name, bytes) in files {
        writer.push_archive_entry(sevenz_rust2::ArchiveEntry::new_file(name), Some(*bytes)).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A package's directory file, and the data that belongs in part 0 if it is `split`.
pub fn vpk(version: i32, split: bool, files: &[(&str, &[u8])]) -> (Vec<u8>, Vec<u8>) {
    let (mut tree, mut data) = (Vec::new(), Vec::new());
    for (path, bytes) in files {
        let (folder, name) = path.rsplit_once('/').unwrap_or((" ", path));
        let ((stem, extension), (preload, rest)) = (name.rsplit_once('.').unwrap(), bytes.split_at(3));
        tree.extend(format!("{extension}\0{folder}\0{stem}\0").bytes());
        let place = [
            shorts(&[3, if split { 0 } else { 0x7FFF }]),
            words(&[data.len() as i32, rest.len() as i32]),
            shorts(&[-1]),
        ]
        .concat();
        tree.extend([crc32fast::hash(bytes).to_le_bytes().to_vec(), place, preload.to_vec(), vec![0; 2]].concat());
        data.extend(rest);
    }
    tree.push(0);
    let header = padded(&[words(&[0x55AA_1234, version, tree.len() as i32])], if version == 1 { 12 } else { 28 });
    if split { ([header, tree].concat(), data) } else { ([header, tree, data].concat(), Vec::new()) }
}
