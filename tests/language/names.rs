//! A user's names never meet those of the macros, nor each other outside their scopes.

use skel::prelude::*;

#[skel::func]
fn captured_0(v: u32) -> u32 {
    v + 1
}

#[skel::func]
fn items(v: u32) -> u32 {
    v * 3
}

#[derive(Clone, Copy, Debug, Element)]
struct Callee(u32);

#[skel::func]
fn first<T: Element>(pair: (T, T)) -> T {
    pair.0
}

#[test]
fn functions_captures_and_types_may_have_any_name() {
    let n = 100_u32;
    agree!([1_u32, 5], |v| {
        let mut sum = {
            let items = items(v);
            items + 1
        };
        for i in 0..=2 {
            sum += captured_0(i) + items(n);
        }
        first::<Callee>((Callee(sum), Callee(0)))
    });
}

#[skel::func]
fn add(total: &mut u32, amount: u32) {
    *total += amount;
}

#[skel::func]
impl Callee {
    fn grow(&mut self) {
        self.0 *= 2;
    }

    fn criteria(self) -> [u32; 2] {
        [1, 2]
    }

    fn count(&mut self, n: &mut u32, items: &mut u32) {
        for this in self.criteria() {
            add(n, this);
            add(items, 10 * this);
            Self::grow(self);
        }
    }
}

#[test]
fn a_mut_parameter_of_any_name_writes_through() {
    agree!([1_u32, 5], |v| {
        let (mut callee, mut n, mut items) = (Callee(v), v, v);
        callee.count(&mut n, &mut items);
        (callee, n, items)
    });
}

#[test]
#[allow(non_upper_case_globals, unused)]
fn constants_may_be_in_lower_case() {
    macro_rules! constants {
        ($($name:ident)*) => { $(const $name: i32 = 2;)* };
    }
    constants!(a b n old place value whole items counter receiver function scrutinee arms repeat);
    constants!(held signature captured arguments captured_0 part_0 break_0 continue_0);
    agree!([1_i32, -5], |v| {
        let mut pair = (v, a);
        for i in 0..=b {
            pair.0 += -i * v.abs();
            pair.1 = match i {
                0 => continue,
                _ => pair.1 + (v < 0) as i32,
            };
        }
        pair
    });
}
