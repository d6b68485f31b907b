//! What would otherwise mean one thing on the CPU, and another on a device.

#[skel::func]
fn scaled(v: u32) -> u32 {
    #[cfg(any())]
    let v = 2 * v;
    v
}

#[skel::func]
fn Turned(x: u32, y: u32) -> (u32, u32) {
    (y, x)
}

#[skel::func]
trait Weight {
    fn weight(self) -> u32 {
        1
    }
}

impl Weight for u32 {
    fn weight(self) -> u32 {
        self
    }
}

#[skel::func]
fn swapped_references(mut a: u32, mut b: u32) -> u32 {
    let mut p = &mut a;
    let mut q = &mut b;
    std::mem::swap(&mut p, &mut q);
    *p += 1;
    a
}

#[skel::func]
fn copied_counter(a: [u32; 2], mut n: u32) -> [[u32; 2]; 2] {
    let next = move |v: u32| {
        n += 1;
        v + n
    };
    [a.map(next), a.map(next)]
}

#[skel::func]
fn copied_parameter(a: [u32; 2], next: impl FnMut(u32) -> u32 + Copy) -> [[u32; 2]; 2] {
    [a.map(next), a.map(next)]
}

fn main() {}
