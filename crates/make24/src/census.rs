//! `census` and `merge`: where the rows go, and the summary that follows them.

use std::path::{Path, PathBuf};

use make24_census::{
    Census, Column, Columns, Game, GameOptions, Progress, Rate, Rates, Resources, Summary,
};
use make24_core::{Result, Share, hand_text, refuse};
use make24_store::{Format, write_file, write_run};
use serde_json::{Value, json};

use crate::report::{Report, counted, grouped, row, table};

/// Unsolvable rows are listed when there are at most this many.
const FEW: u64 = 40;
const MAX_SHARDS: u32 = 100_000;

pub(crate) fn plan(
    options: &GameOptions,
    columns: Option<&str>,
    resources: Resources,
    progress: &dyn Progress,
) -> Result<Census> {
    let game = options.resolve()?;
    let (columns, note) = game.columns(columns)?;
    let census = Census::plan(game, columns, resources)?;
    note.iter().for_each(|note| progress.note(note));
    Ok(census)
}

pub(crate) fn parse_shard(text: &str) -> Result<Share> {
    match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
        Some((Ok(index), Ok(count))) if index < count && count <= MAX_SHARDS => {
            Ok(Share { index, count })
        }
        _ => refuse!(
            "--shard takes I/N with I from 0 to N-1 and N up to {MAX_SHARDS}, such as 0/8, not {text:?}"
        ),
    }
}

/// `runs/cards-4_values-1..13_target-24`. A long name is cut, and told apart by a checksum.
fn default_path(game: &Game) -> PathBuf {
    let words: Vec<_> =
        game.distinctions().iter().map(|(name, value)| format!("{name}-{value}")).collect();
    let mut name = words.join("_").replace(',', "+");
    if name.len() > 120 {
        name = format!("{}_{:08x}", &name[..110], crc32fast::hash(name.as_bytes()));
    }
    Path::new("runs").join(name)
}

/// A census on disk.
pub(crate) struct Written {
    /// Where it is.
    pub path: PathBuf,
    /// Its totals; a shard has none.
    pub summary: Option<Summary>,
}

pub(crate) fn write(
    census: &Census,
    out: Option<&Path>,
    shard: Option<Share>,
    force: bool,
    progress: &dyn Progress,
) -> Result<Written> {
    let path = out.map_or_else(|| default_path(&census.game), Path::to_owned);
    if path.as_os_str().is_empty() || path == Path::new("-") {
        refuse!("a census goes to a file or a directory; give --out a path such as hands.csv");
    }
    let summary = match Format::of(&path) {
        Some(Format::Parquet | Format::Csv) if shard.is_some() => refuse!(
            "shards go to a run directory, not to {}; give --out a name with no extension",
            path.display()
        ),
        Some(Format::Parquet | Format::Csv) => Some(write_file(census, &path, force, progress)?),
        _ => write_run(census, &path, shard, force, progress)?,
    };
    Ok(Written { path, summary })
}

impl Written {
    pub(crate) fn report(&self, game: &Game, columns: Columns) -> Report {
        let path = self.path.display().to_string();
        let Some(summary) = &self.summary else {
            let lines =
                vec![format!("this shard is done; when all are, run `make24 merge {path}`")];
            return Report { lines, json: json!({ "path": path, "finished": false }), no: false };
        };
        let mut report = summary_report(game, columns, summary, FEW);
        report.lines.push(format!("written to {path}"));
        report.json["path"] = path.into();
        report
    }
}

pub(crate) fn percent(rate: &Rate) -> String {
    // Rounding must not make a few failures look like none, or a few successes.
    match format!("{:.2}%", 100.0 * rate.fraction()) {
        text if text == "100.00%" && rate.solvable != rate.of => ">99.99%".into(),
        text if text == "0.00%" && rate.solvable.bits() > 0 => "<0.01%".into(),
        text => text,
    }
}

fn named_rates(rates: &Rates) -> impl Iterator<Item = (&'static str, &Rate)> {
    let all = [
        ("hand", Some(&rates.by_hand)),
        ("draw", Some(&rates.by_draw)),
        ("deal", rates.by_deal.as_ref()),
    ];
    all.into_iter().filter_map(|(name, rate)| Some((name, rate?)))
}

/// Adds each rate, and the exact counts behind it, to a JSON object.
pub(crate) fn add_rates(json: &mut Value, rates: &Rates) {
    let exact = |count: &num_bigint::BigUint| {
        Value::Number(count.to_string().parse().expect("digits are a number"))
    };
    for (name, rate) in named_rates(rates) {
        json[format!("rate_by_{name}")] = rate.fraction().into();
        if name == "hand" {
            json["solvable"] = exact(&rate.solvable);
        } else {
            json[format!("{name}s")] = exact(&rate.of);
            json[format!("solvable_{name}s")] = exact(&rate.solvable);
        }
    }
}

/// The totals of a census, with its unsolvable rows if there are at most `few`.
pub(crate) fn summary_report(game: &Game, columns: Columns, summary: &Summary, few: u64) -> Report {
    let (hands, rows, unsolvable, rates) =
        (summary.hands(), summary.rows(), summary.unsolvable(), summary.rates());
    let many = game.targets.len() > 1;
    let options: Vec<_> =
        game.distinctions().iter().map(|(name, value)| format!("--{name} {value}")).collect();
    let size = match many {
        true => format!(
            "{} × {} = {}",
            counted(hands, "hand"),
            counted(game.targets.len(), "target"),
            counted(rows, "row")
        ),
        false => counted(hands, "hand"),
    };
    let mut lines = vec![
        format!("game: {}", options.join(" ")),
        format!(
            "{size}: {} solvable, {} unsolvable",
            grouped(rows - unsolvable),
            grouped(unsolvable)
        ),
    ];
    let rate_row = |(name, rate): (&str, &Rate)| {
        row![
            format!("by {name}"),
            percent(rate),
            format!("{} of {}", grouped(&rate.solvable), grouped(&rate.of))
        ]
    };
    lines.extend(table("<><", named_rates(&rates).map(rate_row)));
    let mut json = json!({ "game": game.options(), "columns": columns.names(), "hands": hands, "rows": rows, "solvable": 0, "unsolvable": unsolvable });
    add_rates(&mut json, &rates);

    if many {
        lines.push(format!("hands that make every target: {}", grouped(summary.complete_hands)));
        json["hands_making_every_target"] = summary.complete_hands.into();
    }
    for (column, total) in
        [(Column::Expressions, summary.expressions), (Column::Solutions, summary.solutions)]
    {
        if columns.has(column) {
            lines.push(format!("{} in all: {}", column.name(), grouped(total)));
            json[column.name()] = json!(total);
        }
    }
    if let Some(bits) = game.rules.bit_limit() {
        lines.push(format!(
            "\"unsolvable\" means within the limit of {bits} bits for every value (--max-bits)"
        ));
    }
    if unsolvable <= few.min(summary.first_unsolvable.len() as u64) {
        let listed: Vec<_> = summary
            .first_unsolvable
            .iter()
            .map(|(cards, target)| (hand_text(cards), *target))
            .collect();
        lines.extend(unsolvable_lines(&listed, many));
        json["unsolvable_hands"] = unsolvable_json(&listed, many);
    }
    Report { lines, json, no: false }
}

/// What `census --json` prints, bar the path.
pub fn census_json(census: &Census, summary: &Summary) -> Value {
    summary_report(&census.game, census.columns, summary, FEW).json
}

pub(crate) fn unsolvable_lines(listed: &[(String, i64)], many: bool) -> Vec<String> {
    let names: Vec<_> = listed
        .iter()
        .map(|(hand, target)| if many { format!("{hand} for {target}") } else { hand.clone() })
        .collect();
    let each_line = (96 / (2 + names.iter().map(String::len).max().unwrap_or(0))).max(1);
    let heading = (!listed.is_empty()).then(|| "unsolvable:".to_owned());
    heading
        .into_iter()
        .chain(names.chunks(each_line).map(|names| format!("  {}", names.join(", "))))
        .collect()
}

pub(crate) fn unsolvable_json(listed: &[(String, i64)], many: bool) -> Value {
    listed
        .iter()
        .map(
            |(hand, target)| {
                if many { json!({ "hand": hand, "target": target }) } else { json!(hand) }
            },
        )
        .collect()
}
