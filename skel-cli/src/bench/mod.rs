//! `skel bench`: the speed of each backend, beside its own copy.

mod chart;
mod work;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use skel::Backend;

use crate::output::Output;
use crate::report;
use work::{Inputs, WORK, Work};

const ROUNDS: usize = 5;
/// A batch this long hides the wait at its end.
const BATCH: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
pub struct Args {
    /// The backends to compare [default: --backend, else all that are found]
    #[arg(value_name = "BACKEND")]
    backends: Vec<String>,
    /// The side of the square arrays to measure with
    #[arg(long, value_name = "N", default_value_t = 4096)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    side: u16,
    /// Draw the shares as a chart
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

/// One backend's seconds for each of [`WORK`].
struct Column {
    backend: Backend,
    seconds: Vec<f64>,
}

impl Column {
    /// The bytes that work number `n` must move in a second, as a share of those of the copy.
    fn share(&self, n: usize) -> f64 {
        let speed = |n: usize| WORK[n].bytes_per_item / self.seconds[n];
        speed(n) / speed(0)
    }
}

impl Args {
    pub fn run(self, named: Option<Backend>) -> Result<()> {
        crate::plot::check_name(self.plot.as_deref())?;
        let plot = self.plot.as_deref().map(Output::check).transpose()?;
        let listed =
            self.backends.iter().map(|name| name.parse()).collect::<skel::Result<Vec<_>>>()?;
        let backends: Vec<Backend> = named.into_iter().chain(listed).collect();
        let backends = if backends.is_empty() { Backend::all() } else { backends };

        let progress = report::progress("measuring", backends.len() * WORK.len());
        let measure = |backend: Backend| -> Result<Column> {
            let mut inputs = Inputs::new(self.side.into(), &backend)?;
            let time = |work: &Work| {
                time(work, &mut inputs, &backend)
                    .with_context(|| format!("{} on {backend}", work.name))
            };
            let seconds = progress.wrap_iter(WORK.iter()).map(time).collect::<Result<_>>()?;
            Ok(Column { backend, seconds })
        };
        let columns = backends.into_iter().map(measure).collect::<Result<Vec<_>>>()?;
        progress.finish_and_clear();

        report::print(if self.json { self.json(&columns) } else { self.table(&columns) })?;
        let Some(plot) = plot else { return Ok(()) };
        plot.write(|file| Ok(file.write_all(chart::svg(&columns)?.as_bytes())?))
    }

    fn copy_speed(&self, column: &Column) -> f64 {
        WORK[0].bytes_per_item * f64::from(self.side).powi(2) / column.seconds[0]
    }

    fn table(&self, columns: &[Column]) -> String {
        let row = |name: &str, cell: &dyn Fn(&Column) -> String| {
            columns.iter().fold(format!("{name:<22}"), |row, it| format!("{row}{:>20}", cell(it)))
        };
        let mut lines: Vec<String> =
            columns.iter().map(|it| report::heading(&it.backend)).collect();
        lines.push(format!("\nOn {0} x {0} items: ms, and the share of a copy's speed", self.side));
        lines.push(row("", &|it| it.backend.to_string()));
        for (n, work) in WORK.iter().enumerate() {
            lines.push(row(work.name, &|it| {
                format!("{:.3} {:>5.2}", 1e3 * it.seconds[n], it.share(n))
            }));
        }
        lines.push(row("copy, GB/s", &|it| format!("{:.1}", self.copy_speed(it) / 1e9)));
        lines.join("\n")
    }

    fn json(&self, columns: &[Column]) -> String {
        let column = |it: &Column| {
            let work = |n: usize| json!({ "name": WORK[n].name, "seconds": it.seconds[n], "share": it.share(n) });
            json!({
                "backend": it.backend.to_string(),
                "description": it.backend.description(),
                "copy_bytes_per_second": self.copy_speed(it),
                "work": (0..WORK.len()).map(work).collect::<Value>(),
            })
        };
        format!(
            "{:#}",
            json!({ "side": self.side, "backends": columns.iter().map(column).collect::<Value>() })
        )
    }
}

/// The seconds of one call, in the median batch.
fn time(work: &Work, inputs: &mut Inputs, backend: &Backend) -> skel::Result<f64> {
    let mut batch = |calls: u32| -> skel::Result<Duration> {
        let start = Instant::now();
        (0..calls).try_for_each(|_| (work.run)(inputs, backend))?;
        backend.finish()?;
        Ok(start.elapsed() / calls)
    };
    // The first call compiles.
    batch(1)?;
    let calls = BATCH.div_duration_f64(batch(1)?).clamp(1.0, 1000.0) as u32;
    let mut times = (0..ROUNDS).map(|_| batch(calls)).collect::<skel::Result<Vec<_>>>()?;
    times.sort();
    Ok(times[ROUNDS / 2].as_secs_f64())
}
