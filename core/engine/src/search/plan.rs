//! The layout of a plan: a header and steps of 16 bytes each. `docs/formats.md` describes it.

use arbitrary::{Arbitrary, Unstructured};

/// The bytes in a header or a step.
pub const RECORD: usize = 16;
/// Bytes past this many are ignored.
pub const MAX_PLAN_BYTES: usize = 16 << 10;
const MAX_BUDGET: u64 = 400_000;
const VERSION: u8 = 1;

pub type Record = [u8; RECORD];

pub struct Plan<'a> {
    pub header: Header,
    pub steps: &'a [Record],
}

/// What holds for a whole case.
#[derive(Debug, Clone, Copy, Default)]
pub struct Header {
    pub instance: u8,
    /// Bits that switch on the rarer parts of a case.
    pub extras: u16,
    /// Four bits for each pool of values: how widely they spread.
    pub spreads: u32,
    /// Decides the rest: where values cluster, and how objects are observed at the end.
    pub seed: u64,
}

impl Header {
    /// Calls that must panic may be made.
    pub const PANICS: u16 = 1;
    /// Watched elements may panic on cue.
    pub const CUES: u16 = 2;
    /// A cheap observer follows each change.
    pub const PROBES: u16 = 4;
    /// At the end: try observers at every key or index; compare with twins; drain.
    pub const SWEEP: u16 = 8;
    pub const TWIN: u16 = 16;
    pub const DRAIN: u16 = 32;
    /// Values cluster somewhere other than at zero.
    pub const SHIFTED: u16 = 64;

    /// The object that the first step builds is kept, and every few steps start again from its clone.
    pub const REWINDS: u16 = 128;
    /// At the end: many reads with random arguments.
    pub const QUIZ: u16 = 256;

    pub fn has(&self, extra: u16) -> bool {
        self.extras & extra != 0
    }

    pub fn encode(self) -> Record {
        join([VERSION, self.instance], self.extras.to_le_bytes(), self.spreads.to_le_bytes(), self.seed)
    }
}

/// One call, or a burst of them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Step {
    /// The hash of a binding's name, so that a plan outlasts edits to the spec and the adapter.
    pub operation: u32,
    /// Two bits each: the receiver's slot, a second operand's, a result's, and how that operand is had.
    pub objects: u8,
    pub mode: u8,
    /// For a burst: how many calls, or how many items in a list argument.
    pub count: u16,
    /// The selectors of the arguments.
    pub entropy: u64,
}

impl Step {
    /// The low three bits of `mode` are one of these, or else the step is one call.
    pub const BURST_BY_SIZE: u8 = 6;
    pub const BURST: u8 = 7;
    /// In a burst, the next step is part of the same loop.
    pub const JOINED: u8 = 8;
    /// The whole receiver is observed afterwards.
    pub const LOOK: u8 = 16;
    /// Both bits: an element may panic in this step.
    pub const CUED: u8 = 32 | 64;
    /// The step works on a clone of its receiver.
    pub const ON_CLONE: u8 = 128;

    #[inline(always)]
    pub fn decode(record: &Record) -> Step {
        let bits = u128::from_le_bytes(*record);
        Step {
            operation: bits as u32,
            objects: (bits >> 32) as u8,
            mode: (bits >> 40) as u8,
            count: (bits >> 48) as u16,
            entropy: (bits >> 64) as u64,
        }
    }

    #[inline(always)]
    pub fn encode(self) -> Record {
        let low = u64::from(self.operation)
            | u64::from(self.objects) << 32
            | u64::from(self.mode) << 40
            | u64::from(self.count) << 48;
        (u128::from(low) | u128::from(self.entropy) << 64).to_le_bytes()
    }

    /// One of the kinds of burst, or else less than those.
    pub fn kind(self) -> u8 {
        self.mode & 7
    }

    pub fn set_kind(&mut self, kind: u8) {
        self.mode = self.mode & !7 | kind;
    }

    pub fn is_burst(self) -> bool {
        self.kind() >= Step::BURST_BY_SIZE
    }

    /// The length of a burst on an object of `size` items.
    pub fn rounds(self, size: u64) -> u64 {
        let count = u64::from(self.count);
        match self.kind() {
            Step::BURST_BY_SIZE => {
                (size * [8, 8, 8, 7, 6, 4, 4, 2][count as usize % 8] / 8 + 1).saturating_sub(count / 8 % 4)
            }
            _ if count < 1 << 15 => count,
            _ => (1 << 15) + (count - (1 << 15)) * 2 + count % 2,
        }
    }

    /// The `count` for a burst of about `rounds` calls.
    pub fn count_for(rounds: u64) -> u16 {
        if rounds < 1 << 15 {
            rounds as u16
        } else {
            ((1 << 15) + (rounds - (1 << 15)) / 2).min(0xffff) as u16
        }
    }
}

fn join(a: [u8; 2], b: [u8; 2], c: [u8; 4], seed: u64) -> Record {
    let low = u64::from_le_bytes([a[0], a[1], b[0], b[1], c[0], c[1], c[2], c[3]]);
    (u128::from(low) | u128::from(seed) << 64).to_le_bytes()
}

impl<'a> Arbitrary<'a> for Plan<'a> {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        let (_version, instance, extras, spreads, seed): (u8, _, _, _, _) = bytes.arbitrary()?;
        let steps = bytes.bytes(bytes.len().min(MAX_PLAN_BYTES - RECORD))?.as_chunks().0;
        Ok(Plan { header: Header { instance, extras, spreads, seed }, steps })
    }
}

impl<'a> Plan<'a> {
    /// The cost, in plain calls, after which the case takes no more steps. Objects that double with
    /// each step would otherwise let one case in a hundred take most of the time.
    pub fn budget(&self) -> u64 {
        let longest =
            self.steps.iter().map(Step::decode).filter(|step| step.is_burst()).map(|step| step.rounds(0));
        let usual = 512 + 32 * self.steps.len() as u64 + 5 * longest.max().unwrap_or(0);
        let generosity = match self.header.seed >> 60 {
            0..13 => 1,
            13..15 => 3,
            _ => 12,
        };
        (usual * generosity * if self.header.has(Header::REWINDS) { 2 } else { 1 }).min(MAX_BUDGET)
    }

    pub fn decode(bytes: &'a [u8]) -> Plan<'a> {
        Unstructured::new(bytes).arbitrary().expect("missing bytes are read as zeros")
    }
}
