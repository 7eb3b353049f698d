//! Static checks and dry runs of a loaded instance.

mod dry_run;
mod warnings;
