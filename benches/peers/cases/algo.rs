//! The primitives of `skel::algo`, but for the sparse product.

use std::sync::OnceLock;

use bytemuck::NoUninit;
use rayon::prelude::*;
use skel::Filter;
use skel::algo::{self, Order::Ascending};
use skel::prelude::*;

use super::{Case, REORDERED, Rows, gpu_len};
use crate::data;
use crate::nvcc::{CudaFile, cuda_file};
use crate::race::{Bench, Race};

const SELECT: CudaFile = cuda_file!("select");
const SCAN_BY_KEY: CudaFile = cuda_file!("scan_by_key");
const SORT: CudaFile = cuda_file!("sort");
const HISTOGRAM: CudaFile = cuda_file!("histogram");

const HALF: u32 = 1 << 31;

type Sort = fn(&mut Vector<u32>, algo::Order, &Backend) -> skel::Result<()>;

pub fn gpu_cases(small: bool) -> Vec<Case> {
    let len = gpu_len(small);

    // Most cases read these, so they are made and uploaded once.
    static INTEGERS: OnceLock<Vector<u32>> = OnceLock::new();
    let x = move || INTEGERS.get_or_init(|| data::integers(len, 3));
    let floats = move || data::shared_floats(len);

    let mut cases = vec![
        // Each of these reads every item, and writes half of them.
        Case::gpu("compact half", SELECT, move |bench| {
            let race = race_filter(bench, x().filter(f!(|v| v < HALF)), len).over(len, 6 * len);
            race.against_cuda("CUB", "select_if", &[x().read()?.into()], &[len, HALF as usize])
        }),
        // Only Skel's side allocates its result, and waits for the count.
        Case::gpu("compact half, through run", SELECT, move |bench| {
            let filter = x().filter(f!(|v| v < HALF));
            let padded = move |backend: &_| {
                let kept = filter.run(backend)?;
                indices(len).map(f!(|i| if i < kept.len() { kept[i] } else { 0 })).run(backend)
            };
            let race = bench.race_repeating(padded, move |_, it| filter.run(it).map(drop));
            let inputs = [x().read()?.into()];
            race.over(len, 6 * len).against_cuda("CUB", "select_if", &inputs, &[len, HALF as usize])
        }),
        Case::gpu("compact flagged", SELECT, move |bench| {
            let flags = data::tabulate(len, |n| data::below(2, n, 4) == 1);
            let inputs = [x().read()?.into(), flags.read()?.into()];
            let race = race_filter(bench, algo::compact(x(), &flags), len).over(len, 7 * len);
            race.against_cuda("CUB", "select_flagged", &inputs, &[len])
        }),
        Case::gpu("segmented scan", SCAN_BY_KEY, move |bench| {
            segmented_scan(bench, floats(), |key| key as u32, ["CUB, u32 keys", "by_u32"])
        }),
        // With keys as narrow as our flags, both sides move the same bytes.
        Case::gpu("segmented scan, bytes", SCAN_BY_KEY, move |bench| {
            segmented_scan(bench, floats(), |key| key as u8, ["CUB, u8 keys", "by_u8"])
        }),
        Case::gpu("histogram f32", HISTOGRAM, move |bench| {
            histogram(bench, floats(), f!(|v| (v * 256.0) as usize), "histogram_f32")
        }),
        Case::gpu("histogram u8", HISTOGRAM, move |bench| {
            histogram(bench, &data::bytes(len, 5), f!(|v| v as usize), "histogram_u8")
        }),
        Case::gpu("radix sort pairs", SORT, move |bench| radix_sort_pairs(bench, x())),
    ];
    let sorts: [(_, Sort); 2] = [("radix", algo::radix_sort), ("merge", algo::merge_sort)];
    for (kind, sort) in sorts {
        cases.extend([("", len), (", a tenth", len / 10)].map(|(size, len)| {
            Case::gpu(format!("{kind} sort keys{size}"), SORT, move |bench| {
                let race = race_keys(bench, x().slice([..len]), sort);
                let keys = &x().read()?[..len];
                race.against_cuda("CUB", &format!("{kind}_keys"), &[keys.into()], &[len])
            })
        }));
    }
    cases
}

pub fn cpu_cases() -> Vec<Case> {
    let sort = |name, ours: Sort, peer_name, peer: fn(&mut [u32])| {
        Case::cpu(name, move |bench| {
            let x = data::integers(1 << 24, 3);
            race_keys(bench, x.view(), ours).against_rayon_sort(peer_name, x.read()?, peer)
        })
    };
    vec![
        sort("radix sort 2^24", algo::radix_sort, "par_sort_unstable", |it| it.par_sort_unstable()),
        sort("merge sort 2^24", algo::merge_sort, "par_sort", |it| it.par_sort()),
        Case::cpu("compact 2^16", |bench| collect_half(bench, 1 << 16)),
        Case::cpu("compact 2^20", |bench| collect_half(bench, 1 << 20)),
        Case::cpu("compact 2^24", |bench| collect_half(bench, 1 << 24)),
    ]
}

/// The result is the kept items and then zeros, `len` in all.
fn race_filter<'a>(
    bench: &'a Bench,
    filter: Filter<impl Source<1, Item = (bool, u32)> + 'a, 1>,
    len: usize,
) -> Race<'a, u32, 1> {
    let again = move |kept: &mut Vector<u32>, backend: &_| filter.run_into(kept, backend).map(drop);
    let first = move |backend: &Backend| {
        let mut kept = backend.full([len], 0_u32)?;
        again(&mut kept, backend).map(|()| kept)
    };
    bench.race_repeating(first, again)
}

/// Both sides allocate their result.
fn collect_half(bench: &Bench, len: usize) -> Rows {
    let x = data::integers(len, 3);
    let xs = x.read()?;
    let filter = x.filter(f!(|v| v < HALF));
    let race = bench.race_repeating(|it| filter.run(it), |_, it| filter.run(it).map(drop));
    race.against_rayon_collect("Rayon", || xs.par_iter().copied().filter(|&v| v < HALF).collect())
}

/// One segment starts somewhere in each thousand items.
fn segmented_scan<K: Element + NoUninit>(
    bench: &Bench,
    x: &Vector<f32>,
    key: impl Fn(usize) -> K + Sync,
    [name, function]: [&'static str; 2],
) -> Rows {
    let start = |n: usize| n / 1000 * 1000 + data::below(1000, n / 1000, 6);
    let flags = data::tabulate(x.len(), |n| n == start(n));
    let keys = data::tabulate(x.len(), |n| key(n / 1000 + usize::from(n >= start(n))));
    let race = bench.race(x.scan(0.0, f!(|a, b| a + b)).segmented(&flags)).within(REORDERED);
    race.against_cuda(name, function, &[keys.read()?.into(), x.read()?.into()], &[x.len()])
}

fn histogram<T: Element + NoUninit>(
    bench: &Bench,
    x: &Vector<T>,
    bin: impl Func<(T,), usize>,
    function: &str,
) -> Rows {
    let counts = |backend: &_| algo::histogram(x, 256, bin, backend);
    // CUB counts fastest in 32 bits.
    let narrowed = |backend: &_| counts(backend)?.map(f!(|count| count as u32)).run(backend);
    let race = bench.race_repeating(narrowed, |_, backend| counts(backend).map(drop));
    race.against_cuda("CUB", function, &[x.read()?.into()], &[x.len()])
}

fn race_keys<'a>(bench: &'a Bench, keys: View<'a, u32, 1>, sort: Sort) -> Race<'a, u32, 1> {
    let sort = move |keys: &mut _, backend: &_| sort(keys, Ascending, backend);
    bench.race_afresh(move |backend| keys.run(backend), sort, |keys, _| Ok(keys))
}

/// The result is the keys and then the values, which start as each key's place.
fn radix_sort_pairs(bench: &Bench, keys: &Vector<u32>) -> Rows {
    let len = keys.len();
    let race = bench.race_afresh(
        |backend| keys.enumerate().map(f!(|([i], key)| (key, i as u32))).unzip(backend),
        |(keys, values), backend| algo::radix_sort_pairs(keys, values, Ascending, backend),
        |(keys, values): (Vector<u32>, Vector<u32>), backend| {
            let joined = f!(|[i]: [usize; 1]| if i < len { keys[i] } else { values[i - len] });
            indices([2 * len]).map(joined).run(backend)
        },
    );
    race.against_cuda("CUB", "radix_pairs", &[keys.read()?.into()], &[len])
}
