//! Each test starts this program again under `mpirun`, to run one of the ignored tests on each rank.
//!
//! `SKEL_TEST_BACKENDS` lists what the ranks of the mixed run take in turn: `opencl,cpu:1` unless set.

mod failures;
mod memory;
mod mpirun;
mod results;

use std::env;

use skel::Backend;
use skel_mpi::Cluster;

fn launch(ranks: usize, test: &str, backends: &str) {
    let output = mpirun::command(ranks)
        .arg(env::current_exe().unwrap())
        .args(["--ignored", "--exact", test])
        .env("SKEL_RANK_BACKENDS", backends)
        .output()
        .expect("Open MPI's mpirun is on the path");
    let text =
        [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
    let passes = text[0].matches("1 passed").count();
    assert!(output.status.success() && passes == ranks, "{ranks} ranks: {}", text.concat());
}

fn start() -> Cluster {
    let names = env::var("SKEL_RANK_BACKENDS").unwrap_or("cpu:1".into());
    let choose = |n| names.split(',').cycle().nth(n).unwrap().parse::<Backend>();
    Cluster::start_with(choose).unwrap()
}

fn mixed() -> String {
    env::var("SKEL_TEST_BACKENDS").unwrap_or("opencl,cpu:1".into())
}

#[test]
fn results_are_those_of_one_process() {
    for ranks in [1, 2, 3, 5] {
        launch(ranks, "results::on_each_rank", "cpu:1");
    }
}

#[test]
fn ranks_may_mix_backends() {
    launch(2.max(mixed().split(',').count()), "results::on_each_rank", &mixed());
}

#[test]
fn a_rank_holds_only_its_share_and_halos() {
    launch(3, "memory::on_each_rank", "cpu:1");
}

#[test]
fn an_error_on_one_rank_is_an_error_on_all() {
    launch(3, "failures::on_each_rank", &mixed());
}

#[test]
fn a_rank_that_panics_does_not_hang_the_others() {
    launch(3, "failures::one_rank_panics", "cpu:1");
}
