//! Checks the sizes that a frame states. `source2-demo` allocates them unseen, and running out of memory cannot be caught.

use source2_demo::proto::{
    CDemoFullPacket, CDemoPacket, CDemoSendTables, CSvcMsgCreateStringTable, EDemoCommands, Message, SvcMessages,
};

/// Snappy's longest copy is 64 bytes, and takes three to write.
const BEST_RATIO: usize = 22;

pub(super) fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    could_unpack(packed).then(|| snap::raw::Decoder::new().decompress_vec(packed).ok())?
}

fn could_unpack(packed: &[u8]) -> bool {
    snap::raw::decompress_len(packed).is_ok_and(|length| length <= packed.len() * BEST_RATIO)
}

/// A frame that does not decode at all is left for the library to refuse.
pub(super) fn are_honest(kind: u64, body: &[u8]) -> bool {
    let packet_fits = |packet: CDemoPacket| messages_fit(Bits { bytes: packet.data(), at: 0 }).is_some();
    match EDemoCommands::try_from(kind as i32) {
        Ok(EDemoCommands::DemPacket | EDemoCommands::DemSignonPacket) => {
            CDemoPacket::decode(body).ok().is_none_or(packet_fits)
        }
        Ok(EDemoCommands::DemFullPacket) => {
            CDemoFullPacket::decode(body).ok().and_then(|full| full.packet).is_none_or(packet_fits)
        }
        Ok(EDemoCommands::DemSendTables) => {
            CDemoSendTables::decode(body).ok().is_none_or(|own| Bits { bytes: own.data(), at: 0 }.length().is_some())
        }
        _ => true,
    }
}

fn messages_fit(mut packet: Bits) -> Option<()> {
    while packet.bytes_left() > 0 {
        let low = packet.take(6)?;
        let kind = low & 15 | packet.take([0, 4, 8, 28][low >> 4])? << 4;
        let length = packet.length()?;
        if kind == SvcMessages::SvcCreateStringTable as usize {
            let bytes = (0..length).map(|_| Some(packet.take(8)? as u8)).collect::<Option<Vec<_>>>()?;
            let table = CSvcMsgCreateStringTable::decode(&bytes[..]).ok()?;
            (!table.data_compressed() || could_unpack(table.string_data())).then_some(())?;
        } else {
            packet.at += length * 8;
        }
    }
    Some(())
}

/// The lowest bit comes first.
struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    fn bytes_left(&self) -> usize {
        self.bytes.len() - self.at.div_ceil(8)
    }

    fn take(&mut self, count: usize) -> Option<usize> {
        let bytes = self.bytes.get(self.at / 8..(self.at + count).div_ceil(8))?;
        let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)) >> (self.at % 8);
        self.at += count;
        Some((word & ((1 << count) - 1)) as usize)
    }

    /// A stated number of bytes, if that many follow.
    fn length(&mut self) -> Option<usize> {
        let mut length = 0;
        for shift in (0..35).step_by(7) {
            let byte = self.take(8)?;
            length |= (byte & 0x7F) << shift;
            if byte < 0x80 {
                return (length <= self.bytes_left()).then_some(length);
            }
        }
        None
    }
}
