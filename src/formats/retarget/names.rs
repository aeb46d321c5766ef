//! Pairs joints whose names differ only in their prefix, separators, case or the place of the side.

use std::collections::HashMap;

use itertools::Itertools;

use crate::Skeleton;
use crate::rig::anatomy::without_namespace;

/// A word that starts this share of a skeleton's names is a prefix.
const PREFIX_SHARE: f64 = 0.7;

/// For each joint of `target`, the joint of `source` with the most similar name, if one is alike.
pub(super) fn partners(source: &Skeleton, target: &Skeleton) -> Vec<Option<usize>> {
    let theirs = spellings(source);
    let ours = spellings(target);
    let mut partners = vec![None; target.len()];
    let mut is_taken = vec![false; source.len()];
    for (their_form, our_form) in [(0, 0), (1, 1), (2, 1), (1, 2), (2, 2)] {
        // The first joint of each name wins.
        let known: HashMap<_, _> = theirs[their_form].iter().zip(0..source.len()).rev().collect();
        for (partner, name) in partners.iter_mut().zip(&ours[our_form]) {
            if partner.is_none()
                && let Some(&found) = known.get(name)
                && !is_taken[found]
            {
                *partner = Some(found);
                is_taken[found] = true;
            }
        }
    }
    partners
}

/// The joints' names in three forms: as written, as plain words, and as those without a prefix.
fn spellings(skeleton: &Skeleton) -> [Vec<String>; 3] {
    let mut names = Vec::from_iter(skeleton.names().map(words));
    let plain = names.iter().map(|name| spelled(name)).collect();
    while let Some(prefix) = shared_first_word(&names) {
        for name in names.iter_mut().filter(|name| name.len() > 1 && name[0] == prefix) {
            name.remove(0);
        }
    }
    let bare = names.iter().map(|name| spelled(name)).collect();
    [skeleton.names().map(str::to_owned).collect(), plain, bare]
}

fn shared_first_word(names: &[Vec<String>]) -> Option<String> {
    let counts = names.iter().filter(|name| name.len() > 1).map(|name| &name[0]).counts();
    let mut shared =
        counts.into_iter().filter(|it| it.1 as f64 >= PREFIX_SHARE * names.len() as f64);
    shared.next().map(|(word, _)| word.clone())
}

/// Words run together, with the side last. A number ends in a dot, so that `1_2` is not `12`.
fn spelled(words: &[String]) -> String {
    let mut text = String::new();
    let mut side = "";
    for word in words {
        match word.as_str() {
            "l" | "left" => side = "<",
            "r" | "right" => side = ">",
            _ if word.starts_with(char::is_numeric) => {
                text.extend([word.trim_start_matches('0'), "."]);
            }
            _ => text.push_str(word),
        }
    }
    text + side
}

/// The words and numbers of a name, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(without_namespace(name).chars());
    let mut words: Vec<String> = Vec::new();
    for (index, &letter) in letters.iter().enumerate().filter(|(_, it)| it.is_alphanumeric()) {
        let before = index.checked_sub(1).map_or(' ', |before| letters[before]);
        let precedes_lowercase = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let starts_word = !before.is_alphanumeric()
            || before.is_numeric() != letter.is_numeric()
            || (letter.is_uppercase() && (before.is_lowercase() || precedes_lowercase));
        match words.last_mut() {
            Some(word) if !starts_word => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}
