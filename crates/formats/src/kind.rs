/// What a file is, going by its first bytes: downloads are often misnamed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Bsp,
    ConsoleBsp,
    GoldSrcBsp,
    Nav,
    Bzip2,
    Zip,
    SevenZip,
    Rar,
    Vpk,
    Source1Demo,
    Source2Demo,
    Glb,
    Unknown,
}

impl FileKind {
    pub fn of(bytes: &[u8]) -> Self {
        const MAGIC: &[(&[u8], FileKind)] = &[
            (b"VBSP", FileKind::Bsp),
            (b"PSBV", FileKind::ConsoleBsp),
            (b"\x1e\0\0\0", FileKind::GoldSrcBsp),
            (b"\xce\xfa\xed\xfe", FileKind::Nav),
            (b"BZh", FileKind::Bzip2),
            (b"PK\x03\x04", FileKind::Zip),
            (b"PK\x05\x06", FileKind::Zip),
            (b"7z\xbc\xaf", FileKind::SevenZip),
            (b"Rar!", FileKind::Rar),
            (b"\x34\x12\xaa\x55", FileKind::Vpk),
            (b"HL2DEMO\0", FileKind::Source1Demo),
            (b"PBDEMS2\0", FileKind::Source2Demo),
            (b"glTF", FileKind::Glb),
        ];
        MAGIC.iter().find(|(magic, _)| bytes.starts_with(magic)).map_or(Self::Unknown, |&(_, kind)| kind)
    }
}
