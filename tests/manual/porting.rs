//! The cells of the porting tables. They are type-checked, and never built.

use skel::{algo, prelude::*};

#[expect(dead_code)]
fn cells(
    [mut x, mut y, mut out]: [Vector<f32>; 3],
    ([m, m2], t3, t4): ([Matrix<f32>; 2], Tensor3<f32>, Tensor4<f32>),
    (mut keys, order, flags): (Vector<u32>, Vector<usize>, Vector<bool>),
    (a, n, seed): (f32, usize, u64),
    backend: Backend,
) -> skel::Result<()> {
    let add = f!(|a: f32, b: f32| a + b);
    _ = Vector::full([n], 0.0_f32)?;
    _ = Matrix::from_vec([2, 3], vec![0.0_f32; 6])?;
    _ = View::from(&[1.0_f32, 2.0]);
    _ = x.slice_axis(0, 2..n);
    _ = out.view_mut().slice_axis(0, 2..n);
    _ = x.read()?[2];
    x.write()?.fill(0.0);
    _ = m.transpose();
    _ = indices(n).map(f!(|i| Rng::new(seed, i as u64).uniform::<f32>()));
    _ = "cuda".parse::<Backend>();
    _ = Backend::auto()?;
    _ = "cpu:4".parse::<Backend>()?;
    _ = "cpu:1".parse::<Backend>()?;
    _ = "adaptive".parse::<Backend>()?;
    _ = zip((&x, &y, &keys)).map(f!(|(x, y, k)| x * y + k as f32));
    _ = x.map(f!(|v| a * v));
    _ = m.enumerate().map(f!(|([r, c], v)| if r == c { v } else { 0.0 }));
    _ = order.map(f!(|i| x[i]));
    _ = order.map(f!(|i| m[[i, m.shape()[1] - 1]]));
    _ = indices(n).map(f!(|r| m[[r, 0]] + m[[r, 1]]));
    _ = indices(n).map(f!(|c| m[[0, c]] + m[[1, c]]));
    _ = out.update_at(order.zip(&x), f!(|_, new| new));
    x.map(f!(|v| v.sin_cos())).run_into((&mut y, &mut out), &backend)?;
    _ = x.enumerate().map(f!(|([i], v)| v + Rng::new(seed, i as u64).uniform::<f32>()));
    _ = x.map(f!(|v| Complex::cis(v)));
    _ = x.map(f!(|v| v * v));
    _ = indices([n, n]).map(f!(|[r, c]| r * c));
    _ = y.update(f!(|y| a * y));
    _ = y.update_with(&x, f!(|y, x| y + a * x));
    _ = x.step(0, 2);
    _ = x.reverse(0);
    _ = out.view_mut().step(0, 2);
    _ = x.reduce(0.0, add);
    _ = x.sum();
    _ = x.product();
    _ = x.min();
    _ = x.max();
    _ = m.reduce(0.0, add).along(1);
    _ = m.reduce(0.0, add).along(0);
    _ = m.sum().along(1).max();
    _ = x.reduce(a, add);
    _ = x.zip(&y).map(f!(|(x, y)| x * y)).sum();
    _ = indices(n).map(f!(|i| i * i)).sum();
    _ = x.map(f!(|v| (v, v * v))).reduce((0.0, 0.0), f!(|a, b| (a.0 + b.0, a.1 + b.1)));
    _ = x.scan(0.0, add);
    _ = x.scan(0.0, add).exclusive();
    _ = pairs(&x, &y).map(f!(|(x, y)| x * y));
    _ = pairs(x.zip(&keys), &y).map(f!(|((x, k), y)| x * y + k as f32));
    _ = pairs(&x, &y).map(f!(|(x, y)| x * y)).sum().along(1);
    _ = indices([1]).map(f!(|_| x[0] + y[0]));
    _ = x.map_overlap([1], Edge::Clamp, f!(|w| w[1] - w[-1]));
    _ = m.map_overlap([1, 2], Edge::Clamp, f!(|w| w[[1, 2]] - w[[-1, -2]]));
    _ = t3.map_overlap([1; 3], Edge::Clamp, f!(|w| w[[1, 0, -1]]));
    _ = t4.map_overlap([1; 4], Edge::Clamp, f!(|w| w[[1, 0, 0, -1]]));
    _ = x.map_overlap([1], Edge::Clamp, f!(|w| w[1] * y[w.position()]));
    _ = m.map_overlap([0, 1], Edge::Clamp, f!(|w| w[[0, 1]]));
    _ = m.convolve_separable([&x, &y], Edge::Clamp);
    _ = m.correlate(&m2, Edge::Clamp);
    _ = m.convolve(&m2, Edge::Clamp);
    _ = Edge::Constant(a);
    _ = m.map_overlap([1, 1], Edge::Clamp, f!(|w| w[[1, 1]])).stride([2, 2]);
    _ = x.update_red_black([1], Edge::Valid, f!(|w| (w[-1] + w[1]) / 2.0));
    _ = x.update_red_black([1], Edge::Valid, f!(|w| if w.position()[0] % 2 == 0 { w[1] } else { w[0] }));
    _ = m.map_pool([1, 2], f!(|w| w[[0, 0]].max(w[[0, 1]])));
    _ = x.map_pool([3], f!(|w| w[0] + w[1] + w[2])).stride([2]);
    _ = Vector::from(vec![1.0_f32, 2.0]);
    x.run_into(&mut out, &backend)?;
    _ = x.read()?;
    _ = x.update(f!(|_| a));
    _ = indices(n).map(f!(|i| 2 * i));
    _ = Scalar::new(a).broadcast([n]);
    _ = x.map(f!(|v| -v));
    _ = x.zip(&y);
    _ = x.update(f!(|v| if v < 0.0 { a } else { v }));
    _ = x.filter(f!(|v| v > a)).count();
    _ = x.zip(&y).all(f!(|(x, y)| x == y));
    _ = x.argmin();
    _ = x.argmax();
    _ = x.enumerate().map(f!(|([i], v)| if v > a { i } else { usize::MAX })).min();
    _ = x.scan_in_place(0.0, add);
    _ = x.scan(0.0, add).segmented(keys.map_overlap([1], Edge::Clamp, f!(|w| w[0] != w[-1])));
    _ = algo::reduce_by_key(&keys, &x, 0.0, add, &backend)?;
    _ = x.sum().segments(&order);
    _ = x.map_overlap([1], Edge::Constant(0.0), f!(|w| w[0] - w[-1]));
    _ = x.filter(f!(|v| v > a));
    _ = algo::compact(&x, &flags);
    _ = algo::unique(&keys);
    _ = x.partition(2, f!(|v| if v > a { 0 } else { 1 }));
    algo::radix_sort(&mut keys, algo::Order::Ascending, &backend)?;
    algo::radix_sort_pairs(&mut keys, &mut x, algo::Order::Ascending, &backend)?;
    _ = x.sort_by(f!(|a, b| a.abs() < b.abs()));
    _ = keys.sort_in_place_by(f!(|a, b| a > b));
    _ = algo::histogram(&keys, 256, f!(|k| (k & 255) as usize), &backend)?;
    _ = x.sum().by_label(&keys, n);
    _ = algo::merge(&x, &y, algo::Order::Ascending, &backend)?;
    _ = algo::search_sorted(&x, &y, algo::Order::Ascending, algo::Side::Left);
    _ = x.map(f!(|v| v * v)).run(&backend)?.into_vec()?;
    _ = indices(n);
    x.map(f!(|v| v * v)).run_into(&mut out, &backend)?;
    _ = x.update(f!(|v| v + 1.0));
    _ = x.enumerate();
    _ = x.map(f!(|v| v.sin_cos())).unzip(&backend)?;
    _ = x.slice([2..]);
    _ = x.slice([..2]);
    _ = x.map(f!(|v| v * v)).reduce(0.0, add);
    _ = x.map(f!(|v| (v - a).abs())).argmin();
    _ = x.filter(f!(|v| v > 0.0)).map(f!(|v| v.ln()));
    _ = x.filter(f!(|v| v > 0.0)).sum();
    _ = x.filter(f!(|v| v > 0.0)).count();
    _ = x.any(f!(|v| v < 0.0));
    _ = x.all(f!(|v| v < 0.0));
    _ = x.view().reshape([n / 4, 4]).sum().along(1);
    _ = x.map_pool([2], f!(|w| w[1] - w[0])).stride([1]);
    _ = pairs(&x, &y);
    _ = keys.sort_in_place_by(f!(|a, b| a < b));
    _ = keys.update_at(order.map(f!(|i| (i, 1))), f!(|a, b| a + b));
    Ok(())
}
