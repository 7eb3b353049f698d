//! Uses minsteps as a library: `cargo run --example solve`

use std::time::Duration;

use minsteps::{Answer, Limits, Puzzle};

fn main() -> Result<(), minsteps::Error> {
    let mut jugs = Puzzle::open("water-jugs")?;
    jugs.set("sizes", "[4, 9]")?.set_limits(Limits { timeout: Some(Duration::from_secs(10)), ..Limits::default() });
    println!("{} states", jugs.explore(None)?.sizes.iter().sum::<u64>());
    for liters in [6, 10] {
        match jugs.set_goal_when(&format!("jug[1] == {liters}"))?.solve()? {
            Answer::Solved { cost, moves } => println!("{liters} liters in {cost} moves: {}", moves.join(", ")),
            Answer::Unsolvable { reason } => println!("{liters} liters cannot be measured: {reason}"),
            Answer::Unknown { lower_bound, .. } => println!("{liters} liters take at least {lower_bound} moves"),
        }
    }
    Ok(())
}
