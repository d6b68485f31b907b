//! SFTs that are cut into bands of frequency.

use std::ops::Range;

use crc::{CRC_64_GO_ISO, Crc};
use skel_fstat::{Result, SftFile};

use crate::setting::{assert_says, data, search, two_f};

/// Those `blocks` of a simulated file, with the `bins` that are counted from its first.
fn cut(seed: u64, blocks: Range<usize>, bins: Range<usize>) -> SftFile {
    let file = &data(|it| it.seed = seed).sfts[0];
    let mut whole = Vec::new();
    let mut bytes = Vec::new();
    file.write_to(&mut whole).unwrap();
    let first = file.bins().start + bins.start;
    let bins = bins.start..bins.end.min(file.bins().len());
    for block in whole.chunks(48 + 8 * file.bins().len()).take(blocks.end).skip(blocks.start) {
        let counts = [first, bins.len(), 0, 0].map(|count| (count as u32).to_le_bytes()).concat();
        let data = &block[48..][8 * bins.start..8 * bins.end];
        let mut block = [&block[..24], &counts, &block[40..48], data].concat();
        let checksum = !Crc::<u64>::new(&CRC_64_GO_ISO).checksum(&block);
        block[32..40].copy_from_slice(&checksum.to_le_bytes());
        bytes.extend(block);
    }
    SftFile::from_bytes(&format!("from {}", bins.start), bytes).unwrap()
}

fn two_f_in(sfts: Vec<SftFile>) -> Result<Vec<f32>> {
    let mut data = data(|_| ());
    data.sfts = sfts;
    two_f(&mut search(&data)?)
}

#[test]
fn adjoining_and_overlapping_bands_give_the_result_of_the_whole() -> Result<()> {
    let whole = two_f_in(data(|_| ()).sfts)?;
    for pieces in [
        &[(0..8, 100..999), (0..8, 0..100)][..],
        &[(0..8, 0..120), (0..8, 90..999), (0..8, 95..105)],
        &[(3..8, 0..999), (0..3, 0..1), (0..3, 1..150), (0..1, 150..999), (1..3, 150..999)],
    ] {
        let files = pieces.iter().cloned().map(|(blocks, bins)| cut(0, blocks, bins));
        assert_eq!(two_f_in(files.collect())?, whole, "{pieces:?}");
    }
    Ok(())
}

#[test]
fn bands_that_leave_a_gap_or_disagree_are_refused() {
    let above = |upper| two_f_in(vec![cut(0, 0..8, 0..100), upper]);
    assert_says(above(cut(0, 0..8, 101..999)), &["no file has 99.99", "GPS 1400000000"]);
    assert_says(above(cut(0, 0..7, 100..999)), &["from 0: ", "no file has", "GPS 1400012600"]);
    assert_says(above(cut(1, 0..8, 99..999)), &["from 99: ", "differs from another file's"]);
}
