//! Takes the steps that the frontier chooses, and tells it what each one showed.

mod acting;
mod forms;
mod limits;
mod redoing;
mod rereading;
mod returning;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;
use url::Url;

use super::budget::Budget;
use super::form_pages::FormPages;
use super::frontier::{Act, Frontier, Lead, Review, Sight};
use super::recorder::Recorder;
use super::{DEFAULT_MAX_PAGES, Error, Options, Progress, Redone};
use crate::browser::{self, Page};
use crate::egress::{self, Egress};
use crate::policy::{AllowedActions, Stance};
use crate::recording::{Action, Trail, Turn};
use returning::Place;

pub struct Walker<'a> {
    egress: &'a Egress,
    page: &'a Page,
    recorder: &'a Recorder,
    progress: &'a (dyn Fn(Progress) + Send + Sync),
    frontier: Frontier,
    form_pages: FormPages,
    allowed_actions: AllowedActions,
    stance: Stance,
    /// The steps that leads of each kind have led to.
    steps_by_kind: HashMap<String, Vec<usize>>,
    budget: Budget,
    started: Instant,
    entry: Url,
    /// For each step, how to bring the page back to where that step left it.
    places: Vec<Option<Place>>,
    /// The step that left the page as it is now, if any did.
    at: Option<usize>,
    /// Whether the current document is a single-page app.
    in_app: bool,
    /// How often such an app ignored a change of route, less how often it obeyed one.
    routes_ignored: i32,
    /// How many documents and exchanges there were when a turn for each was last waited for.
    paced_documents: Option<usize>,
    paced_exchanges: Option<usize>,
    pages_before_asking: usize,
    /// Digests of the requests so far, without their numbers.
    asked: HashSet<u64>,
    /// The last is of the lead that is being followed.
    turns: Vec<Turn>,
}

type Walked<T> = Result<T, browser::Error>;

impl<'a> Walker<'a> {
    pub fn new(
        egress: &'a Egress,
        page: &'a Page,
        recorder: &'a Recorder,
        options: &Options,
        progress: &'a (dyn Fn(Progress) + Send + Sync),
    ) -> Self {
        let is_logged_in = egress.keyring().session().is_some();
        let is_local = egress.is_local(&options.entry);
        let stance = Stance::new(is_logged_in, is_local);
        let recording = &mut recorder.tape().recording;
        (recording.is_logged_in, recording.is_local) = (is_logged_in, is_local);
        Self {
            stance,
            steps_by_kind: HashMap::new(),
            egress,
            page,
            recorder,
            progress,
            frontier: Frontier::new(&options.entry, options.goal.as_deref(), stance),
            form_pages: FormPages::new(options.goal.as_deref(), options.max_pages),
            allowed_actions: options.allowed_actions.clone(),
            budget: Budget::new(options.max_pages),
            started: Instant::now(),
            entry: options.entry.clone(),
            places: Vec::new(),
            at: None,
            in_app: false,
            routes_ignored: 0,
            paced_documents: None,
            paced_exchanges: None,
            pages_before_asking: FEWEST_PAGES,
            asked: HashSet::new(),
            turns: Vec::new(),
        }
    }

    /// Takes the trails first, and returns what became of each.
    pub async fn walk(
        mut self,
        trails: &[Trail],
        stop: &CancellationToken,
    ) -> Result<Vec<Redone>, Error> {
        let mut redone = Vec::new();
        let walk = async {
            let entry = self.enter().await?;
            redone = self.redo(entry, trails).await?;
            let cut_short = self.follow_leads().await;
            self.try_forms().await;
            Ok::<_, Error>(cut_short)
        };
        let ended = stop.run_until_cancelled(walk).await;
        let cut_short = ended.unwrap_or(Ok(Some("the capture was stopped")))?;
        let recording = &mut self.recorder.tape().recording;
        for (what, example) in self.frontier.left_alone() {
            recording.skip(what, example);
        }
        if let Some(why) = cut_short {
            let what = format!("kinds of page or control left untried when {why}");
            for example in self.frontier.untried() {
                recording.miss(&what, &example);
            }
        }
        if trails.is_empty() {
            recording.turns = self.turns;
        }
        Ok(redone)
    }

    async fn enter(&mut self) -> Result<Sight, Error> {
        let loaded = self.load(None, &self.entry.clone(), "").await;
        let failure = self.recorder.tape().failure.take();
        let sight = match (loaded, failure) {
            (Ok(sight), _) if sight.arrival().answered => sight,
            (_, Some(failure)) => return Err(failure.into()),
            (loaded, None) => loaded?,
        };
        if let Some(barrier) = self.barrier(0) {
            return Err(Error::Wall(barrier.into()));
        }
        if sight.url.origin() != self.entry.origin() {
            self.entry = sight.url.clone();
            self.recorder.tape().recording.entry = sight.url.clone();
        }
        self.frontier.enter(&sight);
        Ok(sight)
    }

    /// Returns why it stopped early, if it did.
    async fn follow_leads(&mut self) -> Option<&'static str> {
        loop {
            self.budget.reserved = self.form_pages.len();
            self.budget.requests = self.recorder.tape().requests();
            if !self.egress.sit_out_pause(&self.entry).await {
                return Some("the site asked for a pause");
            }
            if let Some(limit) = self.budget.spent(self.started.elapsed()) {
                return Some(limit);
            }
            if self.has_enough() {
                return Some("the tools could search and open records; --max-pages 100 goes on");
            }
            let follows_review = self.review();
            let lead = self.frontier.next(self.at)?;
            self.turns.push(Turn {
                steps: self.places.len(),
                at: self.at,
                follows_review,
                from: lead.from,
                ..Turn::default()
            });
            let limit = self.budget.time_left(self.started.elapsed()) + OVERTIME;
            let outcome = tokio::time::timeout(limit, self.follow(&lead)).await;
            match outcome.unwrap_or(Err(browser::Error::Timeout)) {
                Ok(true) => {}
                Ok(false) => {
                    self.turn().is_missed = true;
                    self.frontier.missed(&lead);
                }
                Err(browser::Error::Gone) => return Some("the browser stopped"),
                Err(browser::Error::Crashed) => return Some("the page crashed"),
                Err(_) => {
                    self.at = None;
                    self.skip("steps that the page did not complete", &lead.describe());
                }
            }
        }
    }

    /// Each page of a public site costs it work and the user a wait, so by default the explorer now
    /// and then asks whether it may stop.
    fn has_enough(&mut self) -> bool {
        let is_paced =
            !self.egress.is_local(&self.entry) && self.budget.max_pages == DEFAULT_MAX_PAGES;
        if !is_paced || self.budget.pages < self.pages_before_asking {
            return false;
        }
        self.pages_before_asking += BETWEEN_ASKINGS;
        let began = Instant::now();
        let is_enough = Review::of(&self.recorder.finish()).is_enough();
        self.budget.uncounted += began.elapsed();
        is_enough
    }

    /// Lists the gaps and aims for them, once the sure leads are used up or half of the budget is.
    /// Returns whether it did.
    fn review(&mut self) -> bool {
        let mut reviews = self.turns.iter().filter(|turn| turn.follows_review);
        let (count, last) = (
            reviews.clone().count(),
            reviews.next_back().map(|turn| turn.steps),
        );
        let is_due = match last {
            None => self.frontier.is_in_doubt(self.at) || self.budget.is_half_spent(),
            Some(last) => {
                self.frontier.is_in_doubt(self.at) && self.places.len() >= last + BETWEEN_REVIEWS
            }
        };
        if is_due && count < MOST_REVIEWS {
            let began = Instant::now();
            self.frontier.aim(Review::of(&self.recorder.finish()));
            self.budget.uncounted += began.elapsed();
        }
        is_due && count < MOST_REVIEWS
    }

    fn turn(&mut self) -> &mut Turn {
        self.turns.last_mut().expect("a lead is being followed")
    }

    fn observe(&mut self, lead: &Lead, sight: &Sight) {
        self.turn().saw.push(sight.step);
        self.frontier.observe(lead, sight);
    }

    /// False if the lead could not be taken.
    async fn follow(&mut self, lead: &Lead) -> Walked<bool> {
        self.clear_box(lead).await?;
        let action = match &lead.act {
            Act::Do(Action::Open { url, label }) => return self.visit(lead, url, label).await,
            Act::Do(action) => action.clone(),
            Act::Search { target, enter } => {
                let Some(text) = self.frontier.word_for(lead) else {
                    return Ok(false);
                };
                Action::Type {
                    target: target.clone(),
                    text,
                    submit: *enter,
                }
            }
        };
        let list = self.list_before(lead).await;
        let sights = self.take(lead, action).await;
        if !matches!(&sights, Ok(Some(sights)) if !sights.is_empty()) {
            self.turn().kept_word = true;
            self.frontier.take_back_example(lead);
        }
        let sights = sights?;
        if let Some(last) = sights.iter().flatten().last()
            && self.wrote(lead, last, list).await
        {
            return Ok(true);
        }
        for sight in sights.iter().flatten() {
            self.observe(lead, sight);
        }
        Ok(sights.is_some())
    }

    /// `None` if its control was not reached, or may not be used.
    async fn take(&mut self, lead: &Lead, action: Action) -> Walked<Option<Vec<Sight>>> {
        match self.reach(lead, &action).await? {
            Some(after) if self.permits(&action).await? => {
                self.act(after, action, lead.cause).await.map(Some)
            }
            _ => Ok(None),
        }
    }

    async fn visit(&mut self, lead: &Lead, url: &Url, label: &str) -> Walked<bool> {
        if let Err(error) = self.egress.robots(url).await {
            let what = match error {
                egress::Error::Excluded { .. } => "links that --exclude covers",
                _ if egress::is_closed_by_robots(&error.to_string()) => {
                    "links that robots.txt disallows"
                }
                _ => "links to hosts that were not reached",
            };
            self.recorder.tape().recording.miss(what, url.as_str());
            return Ok(false);
        }
        let list = self.list_before(lead).await;
        let sight = self.open(Some(lead.from), url, label, true).await?;
        if self.wrote(lead, &sight, list).await {
            return Ok(true);
        }
        // A wall has few links, so the many pages that have more need not be parsed here.
        if sight.survey.links.len() < LINKS_OF_A_WALL
            && let Some(barrier) = self.barrier(sight.step)
        {
            let what = format!("pages behind {}", barrier.name());
            self.recorder.tape().recording.miss(&what, url.as_str());
            return Ok(true);
        }
        self.observe(lead, &sight);
        Ok(true)
    }

    fn skip(&self, what: &str, example: &str) {
        self.recorder.tape().recording.skip(what, example);
    }
}

/// How long a step that began within the time limit may run past it.
const OVERTIME: Duration = Duration::from_secs(6);
const LINKS_OF_A_WALL: usize = 12;
const MOST_REVIEWS: usize = 3;
const BETWEEN_REVIEWS: usize = 15;

const FEWEST_PAGES: usize = 18;
const BETWEEN_ASKINGS: usize = 8;
