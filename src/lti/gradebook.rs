//! Reads the platform's gradebook and sends scores to it. LTI calls this the Assignment and Grade
//! Services.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::connection::List;
use super::http::Body;
use super::{Connection, Failure, json, scope};
use crate::model::UserId;
use crate::model::platform::{DatedGrade, Grade, Services};

/// The key of Canvas's additions to a score. Other platforms ignore it.
const CANVAS_SUBMISSION: &str = "https://canvas.instructure.com/lti/submission";

/// A row of the platform's list of the tool's columns.
pub struct ListedColumn {
    pub url: String,
    /// What deep linking stored with the column, which is the name of a problem or a set.
    pub resource_id: Option<String>,
}

/// The grade that the platform's gradebook shows, on the scale of its column.
#[derive(Clone, Copy, Debug)]
pub struct ShownGrade {
    points: f64,
    maximum: f64,
}

impl Connection {
    /// The tool's columns, or `None` if the platform offers no list of them.
    pub fn columns(&mut self, services: &Services) -> Result<Option<Vec<ListedColumn>>, Failure> {
        let mut scopes = [scope::READ_COLUMNS, scope::MANAGE_COLUMNS].into_iter();
        let scope = scopes.find(|scope| services.grade_scopes.contains(*scope));
        let (Some(url), Some(scope)) = (&services.columns_url, scope) else {
            return Ok(None);
        };
        let list = List {
            url,
            scope,
            content_type: "application/vnd.ims.lis.v2.lineitemcontainer+json",
            rows_at: "",
        };
        let read_row = |row: &Value| {
            Some(ListedColumn {
                url: json::text(&row["id"])?,
                resource_id: json::text(&row["resourceId"]),
            })
        };
        self.read_list(&list, read_row).map(Some)
    }

    /// The grades in a column, of one user or of everyone. A user who has no grade is left out.
    /// Returns `None` if the platform does not let the tool read grades.
    pub fn shown_grades(
        &mut self,
        services: &Services,
        column_url: &str,
        user: Option<&UserId>,
    ) -> Result<Option<HashMap<UserId, ShownGrade>>, Failure> {
        if !services.grade_scopes.contains(scope::READ_RESULTS) {
            return Ok(None);
        }
        let list = List {
            url: &below(column_url, "results", user),
            scope: scope::READ_RESULTS,
            content_type: "application/vnd.ims.lis.v2.resultcontainer+json",
            rows_at: "",
        };
        let read_row = |row: &Value| {
            let number = |key: &str| {
                json::text(&row[key])?
                    .parse::<f64>()
                    .ok()
                    .filter(|it| it.is_finite())
            };
            let shown = ShownGrade {
                points: number("resultScore")?,
                maximum: number("resultMaximum")
                    .filter(|it| *it > 0.0)
                    .unwrap_or(1.0),
            };
            Some((UserId::new(json::text(&row["userId"])?), shown))
        };
        Ok(Some(self.read_list(&list, read_row)?.into_iter().collect()))
    }

    /// Sends one grade. `earlier` is the last one that the platform took for the same cell.
    pub fn send_score(
        &mut self,
        column_url: &str,
        user: &UserId,
        grade: DatedGrade,
        earlier: Option<DatedGrade>,
    ) -> Result<(), Failure> {
        let body = Body {
            content_type: "application/vnd.ims.lis.v1.score+json",
            text: score(user, grade, earlier, Timestamp::now()).to_string(),
        };
        self.send(
            &below(column_url, "scores", None),
            scope::SCORES,
            "*/*",
            Some(&body),
        )
        .map(drop)
    }
}

impl ShownGrade {
    /// Whether this is what the platform would show after being sent `fraction` of the maximum.
    /// Platforms round a grade, and Moodle cuts it to the maximum.
    pub fn comes_from(self, fraction: f64) -> bool {
        let rounding = 0.0006 * self.maximum.min(10.0);
        let sent = [fraction, fraction.min(1.0)];
        sent.iter()
            .any(|it| (it * self.maximum - self.points).abs() <= rounding)
    }
}

impl std::fmt::Display for ShownGrade {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}", self.points, self.maximum)
    }
}

/// The score's `timestamp` is the time of sending, because Moodle refuses a timestamp that is older
/// than its own last change to the grade. The score has no comment, because Canvas would add a new
/// comment for every send.
fn score(user: &UserId, dated: DatedGrade, earlier: Option<DatedGrade>, now: Timestamp) -> Value {
    let written = |time: Timestamp| format!("{time:.3}");
    let mut score = json!({
        "userId": user.as_str(),
        "timestamp": written(now),
        "activityProgress": if dated.handed_in.is_some() { "Completed" } else { "Initialized" },
        // Both Moodle and Canvas erase the grade when they are told that it is pending.
        "gradingProgress": "Pending",
    });
    if let Grade::Score { points, worth } = dated.grade {
        score["gradingProgress"] = "FullyGraded".into();
        score["scoreGiven"] = points.as_f64().into();
        score["scoreMaximum"] = worth.as_f64().into();
    }
    // Unless Canvas is told otherwise, it counts each score as a new submission, made just now.
    score[CANVAS_SUBMISSION] = match dated.handed_in.map(|time| time.min(now)) {
        Some(time) => {
            score["submission"] = json!({ "submittedAt": written(time) });
            let is_new = earlier.is_none_or(|earlier| earlier.handed_in != dated.handed_in);
            json!({ "new_submission": is_new, "submitted_at": written(time) })
        }
        None => json!({ "new_submission": false, "submission_type": "none" }),
    };
    score
}

/// The address of one of a column's services. Moodle's columns have a query, which must stay last.
fn below(column_url: &str, service: &str, user: Option<&UserId>) -> String {
    let (path, query) = column_url.split_once('?').unwrap_or((column_url, ""));
    let query = form_urlencoded::Serializer::for_suffix(query.to_owned(), 0)
        .extend_pairs(user.map(|user| ("user_id", user.as_str())))
        .finish();
    let separator = if query.is_empty() { "" } else { "?" };
    format!("{}/{service}{separator}{query}", path.trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Points;

    #[test]
    fn a_service_goes_before_the_query() {
        let user = UserId::new("a&b");
        assert_eq!(
            below("https://p/4/lineitem?type_id=1", "scores", None),
            "https://p/4/lineitem/scores?type_id=1"
        );
        assert_eq!(
            below("https://p/4?t=1", "results", Some(&user)),
            "https://p/4/results?t=1&user_id=a%26b"
        );
        assert_eq!(
            below("https://p/4/", "results", Some(&user)),
            "https://p/4/results?user_id=a%26b"
        );
    }

    #[test]
    fn rounding_and_cutting_are_not_changes_by_hand() {
        let shown = |points, maximum| ShownGrade { points, maximum };
        assert!(shown(16.66667, 50.0).comes_from(1.0 / 3.0));
        assert!(shown(3.33, 10.0).comes_from(1.0 / 3.0));
        assert!(shown(50.0, 50.0).comes_from(1.1));
        assert!(!shown(16.7, 50.0).comes_from(1.0 / 3.0));
        assert!(!shown(0.34, 1.0).comes_from(1.0 / 3.0));
    }

    #[test]
    fn a_regrade_is_no_new_submission_and_keeps_the_time_of_handing_in() {
        let handed_in = Some("2027-03-01T12:00:00Z".parse().unwrap());
        let dated = |points| DatedGrade {
            grade: Grade::Score {
                points: Points::rounded(points),
                worth: Points::rounded(40.0),
            },
            handed_in,
        };
        let now = "2027-03-09T08:00:00.25Z".parse().unwrap();
        let sent = score(&UserId::new("3"), dated(30.0), Some(dated(20.0)), now);
        assert_eq!(sent["timestamp"], "2027-03-09T08:00:00.250Z");
        assert_eq!(
            sent["submission"]["submittedAt"],
            "2027-03-01T12:00:00.000Z"
        );
        assert_eq!(sent[CANVAS_SUBMISSION]["new_submission"], false);
        let first = score(&UserId::new("3"), dated(20.0), None, now);
        assert_eq!(first[CANVAS_SUBMISSION]["new_submission"], true);
    }
}
