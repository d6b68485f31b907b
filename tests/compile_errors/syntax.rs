use skel::prelude::*;

fn closures(x: &Vector<u32>, rows: &Vector<[u32; 3]>) {
    let _ = x.map(f!(|v| {
        println!("{v}");
        v
    }));
    let _ = x.map(f!(|v| v + "text".len() as u32));
    let _ = x.map(f!(|v| v + 'a' as u32));
    let _ = rows.map(f!(|row| row.windows(2).count()));
    let _ = x.map(f!(|v| (0..v).collect::<Vec<_>>().len()));
}

#[skel::func]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

// This adds no error to that above.
fn callers(x: &Vector<u32>) {
    let _ = x.map(f!(|v| factorial(v)));
}

#[skel::func]
fn first(pair: &mut [u32; 2]) -> &mut u32 {
    &mut pair[0]
}

#[derive(Clone, Copy, Element)]
struct Count(u32);

#[skel::func]
impl std::ops::AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

fn main() {}
