//! The code that the teacher handed out, which is no sign of copying when two students have it.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::fingerprints::{Run, runs, wording_runs};
use super::symbols::symbols;
use crate::model::Digest;
use crate::sources::{Family, without_comments};

/// A file or a code block that students were given.
pub struct StarterText {
    /// `None` for a code block, which may be in any language.
    pub family: Option<Family>,
    pub text: String,
}

pub struct StarterCode {
    texts: Vec<StarterText>,
    /// Changes whenever the texts do.
    pub digest: Digest,
    /// The texts are read once for each language that students use.
    readings: Mutex<Vec<(Family, Arc<Reading>)>>,
}

/// The starter code, read as one language.
#[derive(Default)]
pub(super) struct Reading {
    token_counts: HashMap<String, usize>,
    pub runs: HashSet<Run>,
}

impl StarterCode {
    pub fn new(texts: Vec<StarterText>) -> Self {
        let parts: Vec<_> = texts.iter().map(|it| it.text.as_bytes()).collect();
        Self {
            digest: Digest::of_parts(&parts),
            texts,
            readings: Mutex::default(),
        }
    }

    /// Counts the tokens that a program has beyond those of the starter code.
    pub fn own_tokens<'a>(&self, tokens: impl Iterator<Item = &'a str>, family: Family) -> usize {
        let mut counts = HashMap::<&str, usize>::default();
        tokens.for_each(|token| *counts.entry(token).or_default() += 1);
        let reading = self.read_as(family);
        let own = counts.into_iter().map(|(token, count)| {
            count.saturating_sub(reading.token_counts.get(token).copied().unwrap_or(0))
        });
        own.sum()
    }

    pub(super) fn read_as(&self, family: Family) -> Arc<Reading> {
        let mut readings = self.readings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, reading)) = readings.iter().find(|(read_as, _)| *read_as == family) {
            return reading.clone();
        }
        let mut reading = Reading::default();
        for StarterText { text, .. } in self
            .texts
            .iter()
            .filter(|it| it.family.is_none_or(|its_family| its_family == family))
        {
            let tokens = without_comments(text, family);
            for &token in &tokens {
                *reading.token_counts.entry(token.into()).or_default() += 1;
            }
            reading.runs.extend(runs(&symbols(text, &tokens, family)));
            reading.runs.extend(wording_runs(&tokens));
        }
        let reading = Arc::new(reading);
        readings.push((family, reading.clone()));
        reading
    }
}
