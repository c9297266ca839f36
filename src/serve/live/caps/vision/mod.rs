//! The mouse by coordinates, and a screenshot labelled with refs.

use serde::Deserialize;

use super::Offer;
use crate::browser::live::{Click, Point};
use crate::outcome::failure::Failure;
use crate::policy::Cause;
use crate::recording::Action;
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::tools::Entry;
use crate::serve::live::turn::Turn;
use crate::text::wording::count;

pub const OFFER: Offer = Offer {
    tools: &[
        Entry {
            name: "browser_mouse",
            actions: "click move drag wheel",
            arguments: "x! y! endX endY deltaX deltaY doubleClick button modifiers find postcondition request_id",
            only_reads: false,
            description: "Uses the mouse at a point of the window, for what has no ref, such as a canvas or a map. drag goes from x,y to endX,endY. wheel scrolls what is at x,y by deltaX and deltaY. Returns the element that was hit, and what changed.",
        },
        Entry {
            name: "browser_look",
            actions: "look",
            arguments: "url",
            only_reads: true,
            description: "A screenshot of the window in which each control is boxed and labelled with its ref, and a list of those controls with their points. The picture's pixels are the coordinates of browser_mouse.",
        },
    ],
    arguments: include_str!("arguments.json"),
};

#[derive(Deserialize)]
#[serde(
    tag = "action",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
pub enum Operation {
    Click {
        x: f64,
        y: f64,
        #[serde(flatten)]
        how: Click,
    },
    Move {
        x: f64,
        y: f64,
    },
    Drag {
        x: f64,
        y: f64,
        end_x: f64,
        end_y: f64,
    },
    Wheel {
        x: f64,
        y: f64,
        #[serde(default)]
        delta_x: f64,
        #[serde(default)]
        delta_y: f64,
    },
    Look,
}

pub async fn perform(
    driver: &mut Driver,
    operation: &Operation,
    turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    match *operation {
        Operation::Click { x, y, ref how } => {
            driver.tab().demand_in_window((x, y)).await?;
            let aim = driver.tab().aim_at((x, y)).await?;
            driver.click_on(turn, &aim, how).await?;
        }
        Operation::Move { x, y } => {
            driver.tab().demand_in_window((x, y)).await?;
            driver.begin(turn, None, Cause::Click).await?;
            let aim = driver.tab().aim_at((x, y)).await?;
            turn.said
                .push(format!("The mouse is on {}.", aim.found.facts.label));
        }
        Operation::Drag { x, y, end_x, end_y } => {
            drag(driver, turn, (x, y), (end_x, end_y)).await?
        }
        Operation::Wheel {
            x,
            y,
            delta_x,
            delta_y,
        } => wheel(driver, turn, (x, y), (delta_x, delta_y)).await?,
        Operation::Look => return look(driver, turn).await,
    }
    Ok(Vec::new())
}

/// A short drag is a click, and a drop on a bin deletes, so both ends are vetted.
async fn drag(driver: &mut Driver, turn: &mut Turn, from: Point, to: Point) -> Result<(), Failure> {
    let tab = driver.tab();
    tokio::try_join!(tab.demand_in_window(from), tab.demand_in_window(to))?;
    let end = tab.aim_at(to).await?;
    driver.vet(&end.presses)?;
    let start = tab.aim_at(from).await?;
    driver.vet(&start.presses)?;
    driver.begin(turn, None, Cause::Other).await?;
    let tab = driver.tab();
    tab.grip(&start).await?;
    tab.carry(from, to).await?;
    // A bin may appear only while something is dragged.
    let landing = tab.element_at(to).await;
    if let Err(refusal) = landing.and_then(|landing| driver.vet(&landing.presses)) {
        tab.carry(to, from).await?;
        tab.release(from).await?;
        turn.said
            .push("It was taken back to where the drag began.".to_owned());
        return Err(refusal);
    }
    let [dragged, onto] = [&start, &end].map(|aim| &aim.found.facts.label);
    turn.said.push(format!("Dragged from {dragged} to {onto}."));
    tab.release(to).await
}

async fn wheel(driver: &mut Driver, turn: &mut Turn, at: Point, by: Point) -> Result<(), Failure> {
    if by == (0.0, 0.0) {
        return Err(invalid(
            "The wheel would not turn.",
            "Give deltaY or deltaX.",
        ));
    }
    driver.tab().demand_in_window(at).await?;
    driver
        .begin(turn, Some(Action::Scroll), Cause::Filter)
        .await?;
    let aim = driver.tab().aim_at(at).await?;
    let (x, y) = driver.tab().wheel(&aim, by).await?;
    turn.said.push(format!(
        "Turned the wheel on {}. The page is scrolled to {x:.0},{y:.0}.",
        aim.found.facts.label
    ));
    Ok(())
}

async fn look(driver: &Driver, turn: &mut Turn) -> Result<Vec<String>, Failure> {
    let (picture, marks, all) = driver.tab().labelled_picture(MOST_MARKS).await?;
    let labelled = match all > marks.len() {
        true => format!("the first {} of {all} controls", marks.len()),
        false => count(all, "control"),
    };
    turn.said.push(format!(
        "A picture of {} by {}, with {labelled} labelled.",
        picture.width, picture.height
    ));
    turn.images.push((picture.base64, picture.mime));
    let lines = marks.iter().map(|mark| {
        let (x, y) = mark.point;
        format!("{:.0},{:.0} {}", x.floor(), y.floor(), mark.head)
    });
    Ok(lines.collect())
}

/// More labels would hide the page.
const MOST_MARKS: usize = 250;
