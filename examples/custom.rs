//! Plans the example lab with a rating and a consumer of its own.
//!
//! From the repository's root: `cargo run --example custom`

use std::path::Path;

use rigplan::output::{self, Consumer, MARK};
use rigplan::plan::{Candidate, Plan, Planner, Rating};

/// Prefers machines whose parts lie in one place, and so are quick to collect.
struct ShortWalks;

impl Rating for ShortWalks {
    fn rate(&self, candidate: &Candidate) -> f64 {
        let places: std::collections::BTreeSet<_> = candidate.parts().map(|(_, part)| &part.location).collect();
        candidate.adds / places.len() as f64
    }
}

/// A label for each machine's case.
struct Labels;

impl Consumer for Labels {
    fn file_name(&self) -> &str {
        "labels.txt"
    }

    fn render(&self, plan: &Plan) -> rigplan::Result<String> {
        // The mark lets a later plan replace this file.
        let mut text = format!("# {MARK}\n");
        for machine in &plan.machines {
            let parts: Vec<&str> = machine.parts.values().map(String::as_str).collect();
            text += &format!("{}: {}\n", machine.name, parts.join(" "));
        }
        Ok(text)
    }
}

fn main() -> rigplan::Result<()> {
    let (inventory, model) = (Path::new("inventory/example"), Path::new("models/storage-server.acts"));
    let planner = Planner { rating: Some(&ShortWalks), ..Planner::default() };
    let plan = planner.plan(&inventory.to_owned(), &model.to_owned())?;
    output::write_all(&plan, &[&output::Json, &Labels], Path::new("out/custom"), false)?;
    println!("{} machines cover {} tuples; see out/custom/labels.txt", plan.machines.len(), plan.coverage.covered);
    Ok(())
}
