//! Enums as elements: Gosper's glider gun, in Conway's Game of Life.

mod picture;

use skel::prelude::*;

const ROWS: usize = 60;
const COLUMNS: usize = 80;
const GUN: [&str; 9] = [
    "........................#...........",
    "......................#.#...........",
    "............##......##............##",
    "...........#...#....##............##",
    "##........#.....#...##..............",
    "##........#...#.##....#.#...........",
    "..........#.....#.......#...........",
    "...........#...#....................",
    "............##......................",
];

#[derive(Clone, Copy, PartialEq, Element)]
enum Cell {
    Dead,
    Alive,
}

#[skel::func]
fn fate(w: Window<Cell, 2>) -> Cell {
    // The count includes the cell itself.
    let alive = w.iter().filter(|&&cell| cell == Cell::Alive).count();
    match (w[[0, 0]], alive) {
        (_, 3) | (Cell::Alive, 4) => Cell::Alive,
        _ => Cell::Dead,
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let backend = Backend::auto()?;
    let cell = |mark| if mark == '#' { Cell::Alive } else { Cell::Dead };
    let gun = Matrix::from_vec([9, 36], GUN.concat().chars().map(cell).collect())?;
    let site = [2..11, 2..38];

    let mut world = Matrix::full([ROWS, COLUMNS], Cell::Dead)?;
    gun.run_into(world.slice_mut(site.clone()), &backend)?;

    // `Wrap` joins opposite edges, so the world is a torus.
    let world = world.map_overlap([1, 1], Edge::Wrap, f!(fate)).repeat(180).run(&backend)?;

    // Every 30 generations, the gun's 36 cells are as they began, and a glider of 5 has left.
    let population = world.map(f!(|cell| cell as u32)).sum().run(&backend)?.get()?;
    println!("After 180 generations, {population} cells are alive");
    assert_eq!(population, 36 + 6 * 5);
    assert!(world.slice(site).run(&backend)?.read()? == gun.read()?);

    picture::save("life.png", &[world.map(f!(|cell| cell as u32 as f32)).run(&backend)?])
}
