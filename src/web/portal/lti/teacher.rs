//! What a teacher's launch shows: how the activity is connected, or a list to choose a problem from.
//!
//! Neither page leads to the dashboard. Being a teacher on the platform gives no rights here.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::response::{Html, IntoResponse, Response};

use super::{LtiRequest, blocking, in_any_frame};
use crate::config::{BaseUrl, Platform, PlatformUrl};
use crate::judge::Course;
use crate::lti::{Launch, Purpose, ToolKey, deep_link};
use crate::model::platform::Activity;
use crate::report::pages::lti::{self as pages, ActivityStatus, Offer};
use crate::report::sets;
use crate::web::replies::Embedding;

pub async fn page(
    request: &LtiRequest,
    launch: Arc<Launch>,
    activity: Option<Activity>,
) -> Result<Response> {
    let platform = request
        .course
        .config
        .platform()
        .context("[lti] names no platform")?;
    let frame = request.client.launch_frame();
    let unnamed_origin = unnamed_origin(&launch, platform);
    let response = match &launch.purpose {
        Purpose::Open {
            written_name,
            column_url,
        } => {
            let status = ActivityStatus {
                written_name: written_name.as_deref(),
                found: activity.map(|it| (it.to_string(), request.course.worth_of(&it))),
                has_column: column_url.is_some(),
                send_grades: platform.send_grades,
                has_member_list: launch.services.members_url.is_some(),
            };
            Html(pages::activity(frame, &status, unnamed_origin)).into_response()
        }
        Purpose::Choose(choosing) => {
            let course = request.course.clone();
            let portal = request.site.links.base.clone();
            let key = request.tool_key().await?;
            let asked = choosing.clone();
            let client_id = platform.client_id.clone();
            let offers =
                blocking(move || offers(&course, &asked, &client_id, &portal, &key)).await?;
            let return_url = choosing.return_url.to_string();
            let mut response =
                Html(pages::chooser(frame, &return_url, &offers, unnamed_origin)).into_response();
            response.extensions_mut().insert(Embedding {
                form_action: choosing.return_url.origin(),
                ..Embedding::default()
            });
            response
        }
    };
    Ok(in_any_frame(response))
}

/// An origin that the launch uses and `[lti]` does not name. Students' pages would not show in its
/// frames, and no score would be sent to it.
fn unnamed_origin(launch: &Launch, platform: &Platform) -> Option<String> {
    let services = [&launch.services.columns_url, &launch.services.members_url];
    let urls = services
        .into_iter()
        .flatten()
        .filter_map(|url| url.parse::<PlatformUrl>().ok());
    urls.map(|url| url.origin())
        .find(|origin| !platform.origins().contains(origin))
}

/// Each set followed by its problems, and each problem that is in no set, in order of date.
fn offers(
    course: &Course,
    asked: &deep_link::Request,
    client_id: &str,
    portal: &BaseUrl,
    key: &ToolKey,
) -> Result<Vec<Offer>> {
    let mut problems: Vec<_> = course
        .catalog
        .folders
        .iter()
        .filter(|it| it.case_ids().next().is_some())
        .collect();
    problems.sort_by_key(|problem| sets::date_order(problem.date()));
    let mut offers = Vec::new();
    let mut add = |activity: Activity, title: &str, is_in_set| -> Result<()> {
        let choice = deep_link::Choice {
            name: course.name_of_activity(&activity),
            title: title.to_owned(),
            worth: course.worth_of(&activity),
        };
        offers.push(Offer {
            reply: asked.reply(&choice, client_id, portal, key)?,
            set_size: activity
                .problem()
                .is_none()
                .then(|| course.problems_of(&activity).count()),
            is_in_set,
            name: choice.name,
            title: choice.title,
            worth: choice.worth,
        });
        Ok(())
    };
    for group in sets::by_set(problems, |problem| problem.settings.set.as_ref()) {
        if let Some(set) = &group.set {
            add(Activity::Set(set.clone()), set.as_str(), false)?;
        }
        for problem in group.problems {
            // Students see an activity's title at once, so a problem that they may not see yet is
            // offered under its folder's name.
            let title = problem
                .handout
                .title(course.config.locale)
                .filter(|_| problem.is_public());
            add(
                Activity::Problem(problem.id.clone()),
                title.unwrap_or(problem.id.as_str()),
                group.set.is_some(),
            )?;
        }
    }
    Ok(offers)
}
