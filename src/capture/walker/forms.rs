//! Filling and sending forms that are not searches, so that their requests can be held and learned.
//!
//! This comes last in a walk. From here on, no request passes for having been made by a page load,
//! since a page may keep a draft and send it later.

use std::collections::HashSet;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::{Walked, Walker};
use crate::browser::After;

use crate::capture::form_pages::{FormPage, opens_a_form};
use crate::capture::frontier::Sight;
use crate::policy::{Cause, SAMPLE};
use crate::recording::survey::Survey;
use crate::recording::{Action, Step};
use crate::spec::target::Target;

/// What `scripts/drafts.js` reports of a form.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
struct Draft {
    button: Target,
    fields: Vec<Field>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
struct Field {
    target: Target,
    #[serde(rename = "type")]
    kind: String,
}

impl Walker<'_> {
    pub(super) async fn try_forms(&mut self) {
        let (planned, mut left) = self.form_pages.plan();
        self.budget.reserved = 0;
        // Reading may have used all the time, and the best forms still get their turn.
        let began = self.started.elapsed();
        let mut tried = HashSet::new();
        for form_page in planned {
            let elapsed = self.started.elapsed();
            let time_left = self
                .budget
                .time_left(elapsed)
                .max((began + LEAST_TIME).saturating_sub(elapsed));
            if time_left.is_zero() || !self.budget.has_pages() {
                left.push(form_page);
                continue;
            }
            let run = self.visit_form_page(&form_page, &mut tried);
            match tokio::time::timeout(time_left.min(LONGEST_ERRAND) + LEAST_TIME, run).await {
                Ok(Ok(())) => {}
                Ok(Err(error)) if error.is_fatal() => return,
                _ => left.push(form_page),
            }
        }
        for form_page in left {
            self.skip("forms left untried", form_page.url.as_str());
        }
    }

    async fn visit_form_page(
        &mut self,
        form_page: &FormPage,
        tried: &mut HashSet<Draft>,
    ) -> Walked<()> {
        if self.egress.robots(&form_page.url).await.is_err() {
            self.skip("links that robots.txt disallows", form_page.url.as_str());
            return Ok(());
        }
        let sight = match tried.is_empty() {
            true => {
                self.open(Some(form_page.from), &form_page.url, &form_page.label, true)
                    .await?
            }
            false => self.load_warily(form_page).await?,
        };
        if !sight.arrival().answered
            || sight.arrival().is_error
            || sight.url.origin() != self.entry.origin()
        {
            return Ok(());
        }
        let mut step = sight.step;
        let mut drafts: Vec<Draft> = self.page.call("drafts", &[]).await?;
        let mut shown_before = Vec::new();
        if let Some(css) = &form_page.folded {
            self.page.call::<()>("unfold", &[json!(css)]).await?;
            let unfolded = self.page.call("drafts", &[]).await?;
            shown_before = std::mem::replace(&mut drafts, unfolded);
            if drafts == shown_before {
                shown_before.clear();
            }
        }
        // A button beside a field, such as "Add", sends it and opens nothing.
        let mut opener = form_page
            .opener
            .clone()
            .filter(|o| drafts.iter().all(|d| d.button != *o));
        if opener.is_some() {
            shown_before = drafts.clone();
        }
        // A menu comes first, and then its item.
        for _ in 0..2 {
            let Some(click) = opener.take().map(|target| Action::Click { target }) else {
                break;
            };
            if !self.permits(&click).await? {
                return Ok(());
            }
            step = self.start(Some(step), click.clone(), Cause::Other).await;
            self.perform(&click).await?;
            drafts = self.page.call("drafts", &[]).await?;
            if drafts == shown_before {
                let survey: Survey = self.page.call("survey", &[]).await?;
                let mut items = survey.controls.into_iter().filter(|control| control.floats);
                opener = items.find(opens_a_form).map(|item| item.target);
            }
        }
        let is_new = |draft: &Draft| !tried.contains(draft) && !shown_before.contains(draft);
        let chosen: Vec<usize> = (0..drafts.len())
            .filter(|at| is_new(&drafts[*at]))
            .collect();
        if !chosen.is_empty() {
            // Inference compares what the fields held with what the site had given.
            self.page.call::<()>("showValues", &[]).await?;
            let state = self.page.state().await?;
            self.recorder.tape().recording.steps[step].page = Some(state);
        }
        let documents = self.page.documents();
        for index in chosen.into_iter().take(DRAFTS_PER_PAGE) {
            if self.page.documents() == documents {
                tried.insert(drafts[index].clone());
                self.send_draft(step, index, &drafts[index]).await?;
            }
        }
        Ok(())
    }

    /// Loads a page as if by a click, so that only what is known to read gets through.
    async fn load_warily(&mut self, form_page: &FormPage) -> Walked<Sight> {
        let (url, label) = (form_page.url.clone(), form_page.label.clone());
        let step = self
            .start(
                Some(form_page.from),
                Action::Open { url, label },
                Cause::Other,
            )
            .await;
        let documents = self.page.documents();
        self.page.open(&form_page.url).await?;
        self.page.settle(After::Load).await?;
        self.look(step, documents, Cause::Other).await
    }

    async fn send_draft(&mut self, mut after: usize, index: usize, draft: &Draft) -> Walked<()> {
        self.recorder.screen.expect(Cause::Form);
        let mut texts = Vec::new();
        for (number, field) in draft.fields.iter().enumerate() {
            let text = sample(&field.kind, number);
            if let Some(text) = text.clone() {
                let target = field.target.clone();
                after = self.note_step(
                    after,
                    Action::Type {
                        target,
                        text,
                        submit: false,
                    },
                );
            }
            texts.push(text);
        }
        self.page
            .call::<()>("enter", &[json!(index), json!(texts)])
            .await?;
        let button: Option<Target> = self.page.call("sender", &[json!(index)]).await?;
        let target = button.unwrap_or(draft.button.clone());
        let click = Action::Click { target };
        self.start(Some(after), click.clone(), Cause::Form).await;
        self.perform(&click).await
    }

    /// Records a step that is one of several taken at once.
    fn note_step(&mut self, after: usize, action: Action) -> usize {
        let (after, page) = (Some(after), None);
        let mut tape = self.recorder.tape();
        tape.recording.steps.push(Step {
            after,
            action,
            page,
        });
        tape.step = Some(self.places.len());
        self.places.push(None);
        self.places.len() - 1
    }
}

/// Text that suits a type of field, and differs from that of the form's other fields.
fn sample(kind: &str, number: usize) -> Option<String> {
    let word = format!("{SAMPLE}{number:02}");
    Some(match kind {
        "select" | "checkbox" | "radio" | "range" | "color" => return None,
        "email" => format!("{word}@example.org"),
        "url" => format!("https://example.org/{word}"),
        "number" => (23 + number).to_string(),
        "tel" => format!("55501{number:02}"),
        "date" => format!("{}-01-31", 2030 + number),
        "datetime-local" => format!("{}-01-31T14:30", 2030 + number),
        "month" => format!("{}-01", 2030 + number),
        "week" => format!("{}-W05", 2030 + number),
        "time" => format!("14:{number:02}"),
        _ => word,
    })
}

const DRAFTS_PER_PAGE: usize = 3;
const LEAST_TIME: Duration = Duration::from_secs(3);
const LONGEST_ERRAND: Duration = Duration::from_secs(20);
