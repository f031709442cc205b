//! What a judge and a worker send each other.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::model::{Blob, Digest, Language, Program, RunRecord, RunSpec, Sources};
use crate::runner::{Output, Ran};
use crate::text::Region;

/// Raise this when a job or an outcome changes its form, or a run could come out differently.
pub const VERSION: u32 = 2;

/// What a worker must have to take a job. Each kit has a consumer of its own, which this describes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Kit {
    pub version: u32,
    pub tools: BTreeSet<String>,
    pub mounts: BTreeSet<PathBuf>,
}

/// A spec names its program by digest alone, so each is spelled out once.
#[derive(Serialize, Deserialize)]
struct Job {
    version: u32,
    programs: Vec<(Language, Sources, Region)>,
    specs: Vec<RunSpec>,
}

pub enum JobResult {
    /// For the first of the job's runs, and perhaps not all.
    Ran(Vec<Ran>),
    /// A file has expired, or was lost with the server's storage.
    LacksFiles,
}

/// The first line of an outcome. The outputs follow it.
type Heading = Option<Vec<(RunRecord, Vec<OutputHeading>)>>;

#[derive(Serialize, Deserialize)]
struct OutputHeading {
    length: usize,
    must_be_kept: bool,
}

impl Kit {
    pub fn for_runs<'a>(specs: impl IntoIterator<Item = &'a RunSpec>) -> Self {
        let mut kit = Self {
            version: VERSION,
            tools: BTreeSet::new(),
            mounts: BTreeSet::new(),
        };
        for Program { language, .. } in specs
            .into_iter()
            .flat_map(RunSpec::and_partner)
            .map(|spec| &*spec.program)
        {
            kit.tools.extend(language.tools().map(str::to_owned));
            kit.mounts.extend(language.mounts.clone());
        }
        kit
    }

    pub fn name(&self) -> String {
        String::from(Digest::of_value(self))[..16].to_owned()
    }
}

/// The specs have one program, and one partner if any.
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

/// Each once.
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
        let heading = |output: &Output| OutputHeading {
            length: output.bytes.len(),
            must_be_kept: output.must_be_kept,
        };
        let heading: Heading = all.map(|all| {
            all.iter()
                .map(|ran| {
                    (
                        ran.record.clone(),
                        ran.outputs.iter().map(heading).collect(),
                    )
                })
                .collect()
        });
        let mut bytes = serde_json::to_vec(&heading)?;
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
        let Some(heading) = serde_json::from_slice::<Heading>(&bytes[..end])? else {
            return Ok(Self::LacksFiles);
        };
        let mut rest = &bytes[end + 1..];
        let mut output = |OutputHeading {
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
        let all = heading.into_iter().map(|(record, outputs)| {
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
