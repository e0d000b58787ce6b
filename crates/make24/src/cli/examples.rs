//! What each `--help` ends with.

pub const OVERALL: &str = "Examples:
  make24 solve 3 3 8 8
  make24 census --cards 5 --out five.parquet

Exit status: 0 success, 1 \"no\" (unsolvable, invalid, a mismatch), 2 bad input or a refusal, 3 an I/O failure.";

pub const CENSUS: &str = "Examples:
  make24 census --out four.parquet
  make24 census --values 1..10 --target 1..100 --ops +concat --by target --out targets.csv
  make24 census --cards 2..5 --keep solvable=false --columns solvable --out -";

pub const SAMPLE: &str = "Examples:
  make24 sample 30 --values 1..10 --steps natural --levels 3 --out worksheet.xlsx
  make24 sample 2000 --cards 3..6 --values 1..100 --target 1..999 --seed 7 --out puzzles.parquet";

pub const MERGE: &str = "Example:
  make24 census --cards 6 --shard 0/2 --out six
  make24 census --cards 6 --shard 1/2 --out six
  make24 merge six";

pub const SOLVE: &str = "Examples:
  make24 solve 3 3 8 8 --explain
  make24 solve 1 2 3 4 5 6 --order fixed --ops +concat --target 100
  make24 solve 4 4 4 4 --ops +sqrt,+factorial,+concat --target 1..30 --out fours.csv
  make24 solve 8/3 3 -8 --target -1/9";

pub const MOVES: &str = "Examples:
  make24 moves 4 9 10 13
  make24 moves 8/3 3 8 --json";

pub const REACH: &str = "Example:
  make24 reach 4 4 4 4 --ops +sqrt,+factorial,+concat --whole --range 1..30";

pub const SUMMARY: &str = "Examples:
  make24 census --out four.parquet
  make24 summary four.parquet --top 5
  make24 census --cards 3..5 --target 20..30 --by target --out sizes.parquet
  make24 summary sizes.parquet --grid --out rates.tex";

pub const COMPARE: &str = "Example, for the hands that need fractions:
  make24 census --out any.parquet
  make24 census --steps integer --out whole.parquet
  make24 compare any.parquet whole.parquet --out fractions.csv";

pub const VERIFY: &str = "Example:
  make24 census --out four.parquet
  make24 verify four.parquet";

pub const REPRODUCE: &str = "Example:
  make24 reproduce 4nums";

pub const THRESHOLD: &str = "Examples:
  make24 threshold --values 1..6 --copies unlimited
  make24 threshold --target 1..30 --out thresholds.csv";

pub const CONSTRUCT: &str = "Example:
  make24 construct 1 1 2 3 5 7 8 9 10 --explain";

pub const ANNOTATE: &str = "Example:
  make24 sample 100 --out puzzles.csv
  make24 annotate puzzles.csv --columns solutions,difficulty --out scored.csv";

pub const GRADE: &str = "Examples:
  make24 grade --hand \"3 3 8 8\" --answer \"8/(3-8/3)\"
  make24 sample 100 --out answers.jsonl
  make24 grade answers.jsonl --answer-column witness --trace --out graded.csv";
