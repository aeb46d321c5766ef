//! Makes a file's joint names unique.

use std::collections::HashSet;

/// Numbers the repeats of a name. Names that the file gives win over those that `is_made_up`.
pub(super) fn make_unique(
    names: &mut [String],
    is_made_up: impl Fn(usize) -> bool,
    warnings: &mut Vec<String>,
) {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&index| is_made_up(index));
    let mut taken = HashSet::new();
    order.retain(|&index| names[index].is_empty() || !taken.insert(names[index].clone()));
    let mut renamed = Vec::new();
    for index in order {
        let stem = if names[index].is_empty() { "joint" } else { &names[index] };
        let mut name = format!("{stem}_{index}");
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        if !is_made_up(index) {
            renamed.push(name.clone());
        }
        names[index] = name;
    }
    if let Some(first) = renamed.first() {
        let count = renamed.len();
        warnings.push(format!(
            "joints with a repeated or empty name get their index added: {count}, from {first:?}"
        ));
    }
}
