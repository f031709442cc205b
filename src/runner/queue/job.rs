//! The messages between a judge and a worker: jobs, and the results that are their outcomes.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::model::{Blob, Digest, Language, Program, RunRecord, RunSpec, Sources};
use crate::runner::{Output, Ran};
use crate::text::Region;

/// The version of the queue's format. Raise it when the encoding of a job or an outcome changes, or
/// when a run could come out differently.
pub const VERSION: u32 = 2;

/// What a worker must have to take a job. Each distinct set of requirements has a NATS consumer of
/// its own, whose description holds this value as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Requirements {
    pub version: u32,
    pub tools: BTreeSet<String>,
    pub mounts: BTreeSet<PathBuf>,
}

/// A job as it is sent. A serialised spec names its program only by digest, so `programs` gives
/// each program in full, once.
#[derive(Serialize, Deserialize)]
struct Job {
    version: u32,
    programs: Vec<(Language, Sources, Region)>,
    specs: Vec<RunSpec>,
}

/// The outcome of a job, which a worker sends back to the judge.
pub enum JobResult {
    /// The results of the job's runs, in order. The later runs are missing if the worker stopped
    /// early.
    Ran(Vec<Ran>),
    /// The worker could not fetch a file, which may have expired or been lost with the server's
    /// storage. The judge then uploads the files again.
    LacksFiles,
}

/// The first line of an outcome, as JSON. The raw bytes of the outputs follow that line. `None`
/// stands for [`JobResult::LacksFiles`].
type ResultHeader = Option<Vec<(RunRecord, Vec<OutputHeader>)>>;

#[derive(Serialize, Deserialize)]
struct OutputHeader {
    length: usize,
    must_be_kept: bool,
}

impl Requirements {
    pub fn for_runs<'a>(specs: impl IntoIterator<Item = &'a RunSpec>) -> Self {
        let mut requirements = Self {
            version: VERSION,
            tools: BTreeSet::new(),
            mounts: BTreeSet::new(),
        };
        for Program { language, .. } in specs
            .into_iter()
            .flat_map(RunSpec::and_partner)
            .map(|spec| &*spec.program)
        {
            requirements
                .tools
                .extend(language.tools().map(str::to_owned));
            requirements.mounts.extend(language.mounts.clone());
        }
        requirements
    }

    /// Returns a short digest, which names the consumer and is part of each job's subject.
    pub fn name(&self) -> String {
        String::from(Digest::of_value(self))[..16].to_owned()
    }
}

/// Encodes a job. All of the specs must have the same program, and the same partner program if they
/// have one.
pub fn encode(specs: &[&RunSpec]) -> Vec<u8> {
    let programs = specs[0].and_partner().map(|spec| &*spec.program);
    let programs = programs
        .map(|it| ((*it.language).clone(), it.sources.clone(), it.region))
        .collect();
    serde_json::to_vec(&Job {
        version: VERSION,
        programs,
        specs: specs.iter().copied().cloned().collect(),
    })
    .expect("plain data always serializes")
}

/// Decodes a job, and puts the full programs back into its specs.
pub fn decode(bytes: &[u8]) -> Result<Vec<RunSpec>> {
    let Job {
        version,
        programs,
        mut specs,
    } = serde_json::from_slice(bytes).context("the job cannot be read")?;
    ensure!(
        version == VERSION,
        "the job is in format {version}, and this worker reads {VERSION}; install one version everywhere"
    );
    let programs = programs
        .into_iter()
        .map(|(language, sources, region)| Program::new(language.into(), sources, region));
    let programs: HashMap<_, _> = programs.map(|program| (program.digest, program)).collect();
    let fill_in = |spec: &mut RunSpec| {
        spec.program = programs
            .get(&spec.program.digest)
            .context("the job lacks its program")?
            .clone();
        anyhow::Ok(())
    };
    for spec in &mut specs {
        fill_in(spec)?;
        spec.partner.as_deref_mut().map(fill_in).transpose()?;
    }
    Ok(specs)
}

/// Lists the sources and inputs that the specs need, without repeats.
pub fn files_of<'a>(specs: impl IntoIterator<Item = &'a RunSpec>) -> Vec<Blob> {
    let files = specs
        .into_iter()
        .flat_map(RunSpec::and_partner)
        .flat_map(|spec| {
            let inputs = spec
                .stdin
                .iter()
                .chain(spec.files.iter().map(|(_, input)| input))
                .map(|input| input.blob());
            spec.program
                .sources
                .files()
                .map(|file| file.blob)
                .chain(inputs)
        });
    files
        .map(|blob| (blob.digest, blob))
        .collect::<HashMap<_, _>>()
        .into_values()
        .collect()
}

impl JobResult {
    pub fn encode(&self) -> Result<Vec<u8>> {
        let all = if let Self::Ran(all) = self {
            Some(all)
        } else {
            None
        };
        let header = |output: &Output| OutputHeader {
            length: output.bytes.len(),
            must_be_kept: output.must_be_kept,
        };
        let header: ResultHeader = all.map(|all| {
            all.iter()
                .map(|ran| (ran.record.clone(), ran.outputs.iter().map(header).collect()))
                .collect()
        });
        let mut bytes = serde_json::to_vec(&header)?;
        bytes.push(b'\n');
        all.into_iter()
            .flatten()
            .flat_map(|ran| &ran.outputs)
            .for_each(|output| bytes.extend(&output.bytes));
        Ok(bytes)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let end = bytes
            .iter()
            .position(|byte| *byte == b'\n')
            .context("an outcome is cut short")?;
        let Some(header) = serde_json::from_slice::<ResultHeader>(&bytes[..end])? else {
            return Ok(Self::LacksFiles);
        };
        let mut rest = &bytes[end + 1..];
        let mut output = |OutputHeader {
                              length,
                              must_be_kept,
                          }| {
            Ok(Output {
                bytes: rest
                    .split_off(..length)
                    .context("an outcome is cut short")?
                    .into(),
                must_be_kept,
            })
        };
        let all = header.into_iter().map(|(record, outputs)| {
            Ok(Ran {
                record,
                outputs: outputs
                    .into_iter()
                    .map(&mut output)
                    .collect::<Result<_>>()?,
            })
        });
        all.collect::<Result<_>>().map(Self::Ran)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Input, Purpose, RunLimits};

    fn spec(source: &str) -> RunSpec {
        let language = Language {
            run: vec!["sh".into()],
            ..Language::default()
        };
        let program = Program::new(
            language.into(),
            Sources::single(Blob::of(source.as_bytes())),
            Region::default(),
        );
        RunSpec::new(
            &program,
            Purpose::Making,
            RunLimits {
                cpu_ms: 1,
                memory_mib: 2,
            },
            3,
        )
    }

    fn outcome() -> Vec<u8> {
        let outputs = ["a\nb", ""]
            .map(|text| Output {
                bytes: text.into(),
                must_be_kept: true,
            })
            .into();
        JobResult::Ran(vec![Ran {
            record: RunRecord::Fault("two\nlines".into()),
            outputs,
        }])
        .encode()
        .unwrap()
    }

    #[test]
    fn jobs_and_outcomes_come_back_whole() {
        let sent = RunSpec {
            partner: Some(spec("b").into()),
            stdin: Some(Input::Exact(Blob::of(b"c"))),
            ..spec("a")
        };
        assert_eq!(files_of([&sent, &sent]).len(), 3);
        assert_eq!(decode(&encode(&[&sent])).unwrap(), [sent]);
        assert_eq!(
            JobResult::decode(&outcome()).unwrap().encode().unwrap(),
            outcome()
        );
    }

    #[test]
    fn another_versions_job_is_refused() {
        let job = String::from_utf8(encode(&[&spec("a")]))
            .unwrap()
            .replace("\"version\":", "\"version\":9");
        assert!(
            decode(job.as_bytes())
                .unwrap_err()
                .to_string()
                .contains("install one version everywhere")
        );
    }
}
