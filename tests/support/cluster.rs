//! Every skeleton on a cluster, against the same on one CPU. It serves threads and MPI alike.

use std::fmt::Debug;

use skel::algo::{self, Order};
use skel::prelude::*;
use skel::{ErrorKind, Result};

use crate::assert_error;
use crate::operators::{START, composition};

const WIDTH: usize = 6;
const EDGES: [Edge<u32>; 6] =
    [Edge::Wrap, Edge::Mirror, Edge::Constant(9), Edge::Clamp, Edge::Reflect, Edge::Valid];

/// A matrix that is split, and the same on one CPU.
struct Twins<'a> {
    split: Matrix<u32>,
    whole: Matrix<u32>,
    cluster: &'a Cluster,
    cpu: Backend,
    /// A device compiles for each class of shape, so it gets fewer.
    is_brief: bool,
}

impl Twins<'_> {
    /// Holds what `program` gives on the cluster to what it gives on the CPU.
    #[track_caller]
    fn check<T: Element + PartialEq + Debug, const N: usize>(
        &self,
        program: impl Fn(&Matrix<u32>, &Backend) -> Result<Array<T, N>>,
    ) {
        let expected = program(&self.whole, &self.cpu).unwrap();
        let found = program(&self.split, self.cluster).and_then(|it| it.all_gather(self.cluster));
        assert_eq!(found.unwrap(), expected, "{:?}, rows {:?}", self.cluster, self.split.rows());
    }

    /// The same for what `change` makes of the matrix.
    #[track_caller]
    fn check_change(&self, change: impl Fn(&mut Matrix<u32>, &Backend) -> Result<()>) {
        for start in [&self.split, &self.whole] {
            self.check(|x, backend| {
                let mut x = if std::ptr::eq(x, &self.split) { start } else { x }.clone();
                change(&mut x, backend).map(|()| x)
            });
        }
    }

    fn rows(&self) -> usize {
        self.whole.shape()[0]
    }

    fn edges(&self) -> &'static [Edge<u32>] {
        &EDGES[..if self.is_brief { 2 } else { EDGES.len() }]
    }
}

/// Every row of a window counts, and so does where the window is.
pub fn hash(radius: usize) -> impl Func<(Window<'static, u32, 2>,), u32> {
    let radius = radius as isize;
    f!(|w: Window<u32, 2>| {
        let mut hash = (w.position()[0] * 7 + w.position()[1]) as u32;
        for row in -radius..radius + 1 {
            hash = (hash * 31 + w[[row, -1]]) * 31 + w[[row, 1]];
        }
        hash
    })
}

pub fn check_all(cluster: &mut Cluster, is_brief: bool) -> Result<()> {
    let members = cluster.rank() as u32..(cluster.rank() + cluster.backends().len()) as u32;
    let uneven: Vec<_> = members.clone().map(|n| if n % 3 == 1 { 0 } else { 1 + 5 * n }).collect();
    let even = vec![1; members.len()];
    // Even blocks, uneven ones with empty ones among them, fewer rows than members, and no rows.
    let cases = [(47, &even), (47, &uneven), (2, &even), (1, &even), (0, &even)];
    for (rows, weights) in cases.into_iter().take(if is_brief { 1 } else { usize::MAX }) {
        cluster.set_weights(weights)?;
        let items = indices([rows, WIDTH])
            .map(f!(|[r, c]| (((r * WIDTH + c) as u32 + 1) * 0x9e37_79b9) | (1 << 16)));
        let cpu = "cpu:1".parse()?;
        let twins =
            &Twins { split: items.run(cluster)?, whole: items.run(&cpu)?, cluster, cpu, is_brief };
        for group in [
            maps_and_views,
            folds,
            scans,
            windows,
            repeats,
            orderings,
            scatters,
            lines,
            updates,
            loops,
        ] {
            group(twins);
        }
        moves(twins)?;
    }
    Ok(())
}

fn maps_and_views(twins: &Twins) {
    let rows = twins.rows();
    twins.check(|x, on| {
        x.zip(x).enumerate().map(f!(|([r, _], (a, b))| (a as u8, (b / 3) as f32, r))).run(on)
    });
    twins.check(|x, on| x.zip(x.reverse(0)).map(f!(|(a, b)| a - b)).transpose().run(on));
    twins.check(|x, on| {
        x.slice_axis(0, rows.min(1)..).zip(x.slice_axis(0, ..rows.max(1) - 1)).run(on)
    });
    twins.check(|x, on| {
        x.map(f!(|v| v / 3)).transpose().reshape([rows * 2, WIDTH / 2]).step(0, 3).run(on)
    });
    // A function sees all of an array that it captures.
    twins.check(|x, on| x.map(f!(|v| x[[v as usize % rows, 2]])).run(on));
    twins.check(|x, on| {
        let both = [x.clone(), x.reverse(0).run(on)?];
        let look_up = f!(|w: Window<u32, 2>| {
            w.iter().map(|&v| both[v as usize / 2 % 2][[v as usize % rows, 2]]).sum::<u32>()
        });
        x.map_overlap([1, 0], Edge::Clamp, look_up).run(on)
    });
}

fn folds(twins: &Twins) {
    twins.check(|x, on| x.reduce(START, composition()).run(on));
    twins.check(|x, on| x.reverse(0).reduce(START, composition()).run(on));
    twins.check(|x, on| x.map(f!(|v| v % 5)).argmin().zip(x.max()).run(on));
    twins.check(|x, on| x.map(f!(|v| v as f32 * 0.1)).sum().reproducible().run(on));
    for axis in [0, 1] {
        twins.check(|x, on| x.reduce(START, composition()).along(axis).run(on));
        twins.check(|x, on| {
            x.zip(x.min().along(axis).insert_axis(axis).broadcast(x.shape())).run(on)
        });
    }
    let len = twins.whole.len();
    let offsets = Vector::from([0, 0, len / 7, len / 7, len / 2, len - len / 9]);
    twins.check(|x, on| {
        x.view().reshape([len]).reduce(START, composition()).segments(&offsets).run(on)
    });
    // The last member's segments are empty.
    let offsets = Vector::from([0, len / 2, len, len, len, len]);
    twins.check(|x, on| x.view().reshape([len]).argmin().segments(&offsets).run(on));
}

fn scans(twins: &Twins) {
    twins.check(|x, on| x.scan(START, composition()).run(on));
    twins.check(|x, on| x.scan(START, composition()).exclusive().backward().run(on));
    twins.check(|x, on| x.scan(START, composition()).exclusive().along(0).run(on));
    twins.check(|x, on| x.scan(START, composition()).along(1).run(on));
    twins.check(|x, on| x.scan(START, composition()).segmented(x.map(f!(|v| v % 23 == 0))).run(on));
}

fn windows(twins: &Twins) {
    let filter = Matrix::from_vec([4, 3], (1..=12).collect()).unwrap();
    // The last two are deeper than a neighbour's block, and than the whole array.
    let radii = if twins.is_brief { &[2][..] } else { &[0, 1, 17, 60] };
    for &edge in twins.edges() {
        let edges = [edge, Edge::Constant(4)];
        for &radius in radii {
            twins.check(|x, on| x.map_overlap([radius, 1], edges, hash(radius)).run(on));
        }
        twins.check(|x, on| x.map_overlap([2, 1], edges, hash(2)).stride([3, 2]).run(on));
        twins.check(|x, on| x.convolve(&filter, edge).map_overlap([1, 1], edges, hash(1)).run(on));
        twins.check_change(|x, on| x.update_red_black([1, 1], edges, hash(1)).run(on));
    }
    let blur = Matrix::from_vec([2, 3], (1..=6).map(|n| 1.0 / n as f32).collect()).unwrap();
    twins.check(|x, on| x.map(f!(|v| v as f32)).correlate(&blur, Edge::Reflect).direct().run(on));
}

fn repeats(twins: &Twins) {
    let filter = Matrix::from([[1, 2, 3], [4, 5, 6]]);
    for &edge in twins.edges().iter().filter(|edge| !matches!(edge, Edge::Valid)) {
        twins.check(|x, on| x.map_overlap([1, 1], edge, hash(1)).repeat(13).run(on));
        twins.check(|x, on| {
            x.convolve(&filter, edge).repeat_with(7, x, f!(|sum, x| sum ^ x)).sum().along(1).run(on)
        });
    }
    // Only a false edge would make the divisor 0.
    let rising = indices([twins.rows() + 2, WIDTH]).map(f!(|[r, _]| r as u32));
    let steady =
        f!(|w: Window<u32, 2>| w[[0, 0]] + 1 / (w[[1, 0]] - w[[0, 0]]).min(w[[0, 0]] - w[[-1, 0]]));
    twins.check(|_, on| rising.map_overlap([1, 0], Edge::Wrap, steady).repeat(9).run(on));
}

fn orderings(twins: &Twins) {
    twins.check(|x, on| x.filter(f!(|v| v % 3 == 0)).run(on));
    twins.check(|x, on| x.filter(f!(|v| v == 0)).run(on));
    twins.check(|x, on| {
        let mut kept = indices(x.len() + 3).map(f!(|i| i as u32)).run(on)?;
        let count = x.filter(f!(|v| v % 5 > 1)).run_into(&mut kept, on)?;
        kept.map(f!(|v| (v, count))).run(on)
    });
    // Few keys are distinct, so a sort that is not stable shows.
    for keys in [1, 7, u32::MAX] {
        twins.check(|x, on| x.sort_by(f!(|a, b| a % keys < b % keys)).run(on));
    }
    twins.check(|x, on| x.sort_by(f!(|a, b| a < b)).along(0).run(on));
    twins.check(|x, on| x.partition(5, f!(|v| v as usize % 5)).run(on));
    for k in [5, 1000] {
        twins.check(|x, on| algo::top_k(&x.map(f!(|v| v % 50)).run(on)?, k, Order::Descending, on));
    }
    twins.check(|x, on| algo::top_k(x.transpose(), 3, Order::Ascending, on));
    if !twins.is_brief {
        twins.check(|x, on| {
            algo::argsort(x.view().reshape([x.len()]).map(f!(|v| v as u16)), Order::Ascending, on)
        });
    }
}

fn scatters(twins: &Twins) {
    for groups in [3, 200] {
        let label = f!(|v: u32| v % groups as u32);
        twins.check(|x, on| x.sum().by_label(x.map(label), groups).run(on));
        twins.check(|x, on| x.reduce(START, composition()).by_label(x.map(label), groups).run(on));
    }
    twins.check(|x, on| algo::histogram(x, 9, f!(|v| v as usize % 9), on));
    twins.check_change(|x, on| {
        let len = x.len() as u32;
        let old = x.clone();
        x.update_at(old.map(f!(|v| (v % len, v))), f!(|a, b| a * 3 + b)).run(on)
    });
}

fn lines(twins: &Twins) {
    twins.check(|x, on| x.sweep(1, f!(|state: u32, v| (state * 3 + v, state))).along(0).run(on));
    twins.check(|x, on| x.matmul(x.transpose()).run(on));
    twins.check(|x, on| x.transpose().matmul(x).run(on));
    twins.check(|x, on| {
        pairs(x.index_axis(1, 0), x.index_axis(1, 1)).map(f!(|(a, b)| a ^ b)).min().along(1).run(on)
    });
    // Sums of four small whole numbers are exact.
    twins.check(|x, on| x.slice_axis(1, ..4).map(f!(|v| (v % 99) as f32)).rfft().irfft(4).run(on));
}

fn updates(twins: &Twins) {
    let inner = || [twins.rows() / 3..twins.rows() - twins.rows() / 4, 1..4];
    twins.check_change(|x, on| x.slice_mut(inner()).update(f!(|v| v / 7)).run(on));
    twins.check_change(|x, on| x.clone().view().reverse(0).run_into(x, on));
    twins.check_change(|x, on| x.scan_in_place(START, composition()).run(on));
    twins.check_change(|x, on| x.sort_in_place_by(f!(|a, b| a > b)).run(on));
    twins.check_change(|x, on| {
        let old = x.clone();
        let step = old.map_overlap([1, 1], Edge::Wrap, hash(1));
        let total = x
            .update_with(step, f!(|x, step| x ^ step))
            .map(f!(|v| v | 1 << 16))
            .reduce(START, composition())
            .run(on)?;
        x.update(f!(|v| v + total)).run(on)
    });
    twins.check(|x, on| {
        let mut odd = x.map(f!(|_| false)).run(on)?;
        let mut halves = Matrix::full(x.shape(), 0)?;
        x.map(f!(|v| (v % 2 == 1, v / 2))).run_into((&mut odd, &mut halves), on)?;
        odd.zip(&halves).run(on)
    });
}

fn loops(twins: &Twins) {
    twins.check(|x, on| {
        let mut x = x.clone();
        let steps = on.iterate_until(99, &mut x, |x, on| {
            *x =
                x.map_overlap([1, 0], Edge::Wrap, f!(|w| w[[1, 0]] / 4 + w[[0, 0]] / 8)).run(on)?;
            x.all(f!(|v| v < 99)).run(on)
        })?;
        x.map(f!(|v| (v, steps))).run(on)
    });
}

fn moves(Twins { split, whole, cluster, cpu, .. }: &Twins) -> Result<()> {
    let last = cluster.ranks() - 1;
    let rows = split.rows();
    assert_eq!(split.local().read()?, whole.slice_axis(0, rows.clone()).read()?);
    assert_eq!(split.gather(last, cluster)?, (cluster.rank() == last).then(|| whole.clone()));

    let mut dealt = Array::scatter((cluster.rank() == last).then_some(whole), cluster)?;
    assert_eq!(dealt.local().read()?, split.local().read()?);
    dealt.local_mut().update(f!(|v| !v)).run(cluster.backend())?;
    let joined = Array::from_local(dealt.into_local(), cluster)?;
    assert_eq!(joined.rows(), rows);
    assert_eq!(joined.all_gather(cluster)?, whole.map(f!(|v| !v)).run(cpu)?);

    // Every process can read these.
    assert_eq!(split.sum().along(0).run(cluster)?, whole.sum().along(0).run(cpu)?);
    if !whole.is_empty() {
        for (axis, index) in [(0, whole.shape()[0] / 2), (1, 2)] {
            let line = split.index_axis(axis, index).run(cluster)?;
            assert_eq!(line, whole.index_axis(axis, index).run(cpu)?);
        }
    }

    if cluster.members() > 1 {
        let long = cluster.full([1 << 17], 0)?;
        let swept = long.sweep(0, f!(|state: u32, v| (v, state))).run(cluster);
        assert_error(swept, ErrorKind::Unsupported, "the sweep of a single line");
    }
    Ok(())
}
