//! What a page has to fill, click and call, and what the names of those things suggest.

use serde::Deserialize;

use crate::discover::decide::GAME_WORDS;
use crate::discover::names::{argument_for, mentions};
use crate::scheme::Op;
use crate::verifier::Check;

/// What the button that runs a verifier may say, the likeliest first. No other is clicked, unless it is alone.
const VERBS: [&str; 9] = ["verif", "calc", "comput", "check", "submit", "roll", "play", "run", "generat"];
const MAX_BUTTONS: usize = 2;

/// What `survey` in `scout.js` gives.
#[derive(Deserialize)]
pub(super) struct Layout {
    fields: Vec<Field>,
    buttons: Vec<Control>,
    /// The options of each `select`, and each group of radio buttons.
    menus: Vec<Vec<Control>>,
    pub functions: Vec<Function>,
    /// The scripts that did not load.
    pub missing: Vec<String>,
}

#[derive(Deserialize)]
struct Field {
    selector: String,
    /// The surest first.
    names: Vec<String>,
}

#[derive(Deserialize)]
struct Control {
    selector: String,
    label: String,
    /// The value of an option. Any other control is clicked.
    value: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Function {
    pub name: String,
    pub params: Vec<String>,
}

pub(super) fn names_a_game(text: &str, ops: &[&Op]) -> bool {
    ops.iter().map(|op| op.game()).chain(GAME_WORDS).any(|game| mentions(text, game))
}

/// The input that a field of this name wants. Only the house's seed has a commitment, whatever a label says.
fn input_for<'a>(name: &str, inputs: &[&'a str]) -> Option<&'a str> {
    argument_for(if mentions(name, "client") { "client" } else { name }, inputs)
}

impl Control {
    /// How far down [`VERBS`] its label is.
    fn verb(&self) -> Option<usize> {
        VERBS.iter().position(|verb| mentions(&self.label, verb))
    }
}

impl Layout {
    /// The check under each game that the page offers in a menu or in tabs, unless the user has chosen one.
    pub fn choices(&self, check: &Check, ops: &[&Op]) -> Vec<Check> {
        if check.page().is_some_and(|page| !page.choose.is_empty() || !page.fill.is_empty()) {
            return Vec::new();
        }
        let is_game = |control: &&Control| names_a_game(&control.label, ops);
        // "Roll under" and "Roll over" are not games, so a menu must have an op's own game on it.
        let has_game = |menu: &&Vec<Control>| {
            let games = || ops.iter().map(|op| op.game()).filter(|game| *game != "roll");
            menu.iter().any(|control| games().any(|game| mentions(&control.label, game)))
        };
        let offered: Vec<&Control> = match self.menus.iter().find(has_game) {
            Some(menu) => menu.iter().collect(),
            None => self.buttons.iter().filter(is_game).filter(|tab| tab.verb().is_none()).collect(),
        };
        let choose = |Control { selector, value, .. }: &Control| {
            check.with_page(|page| match value {
                Some(value) => page.fill.push(format!("{selector}={value}")),
                None => page.choose.push(selector.clone()),
            })
        };
        offered.into_iter().map(choose).collect()
    }

    /// The values of `fill` that put each input in the first field that is named for it, if all have one.
    pub fn fill(&self, inputs: &[&str]) -> Option<Vec<String>> {
        let entry = |input: &&str| {
            let wants =
                |field: &&Field| field.names.iter().find_map(|name| input_for(name, inputs)) == Some(input);
            Some(format!("{}={{{input}}}", self.fields.iter().find(wants)?.selector))
        };
        inputs.iter().map(entry).collect()
    }

    /// The values of `click` to try. The last is none, for a page that answers as one types.
    pub fn clicks(&self, check: &Check) -> Vec<Option<String>> {
        if let Some(given) = check.page().and_then(|page| page.click.clone()) {
            return vec![Some(given)];
        }
        let mut buttons: Vec<&Control> =
            self.buttons.iter().filter(|button| button.verb().is_some() || self.buttons.len() == 1).collect();
        buttons.sort_by_key(|button| button.verb());
        buttons
            .into_iter()
            .take(MAX_BUTTONS)
            .map(|button| Some(button.selector.clone()))
            .chain([None])
            .collect()
    }
}

impl Function {
    /// The inputs that its parameters are named for, if those are all of them.
    pub fn arguments(&self, inputs: &[&str]) -> Option<Vec<String>> {
        let named = |param: &String| argument_for(param, inputs).filter(|arg| inputs.contains(arg));
        let args: Vec<String> = self.params.iter().map_while(named).map(str::to_owned).collect();
        inputs.iter().all(|input| args.iter().any(|arg| arg == input)).then_some(args)
    }
}
